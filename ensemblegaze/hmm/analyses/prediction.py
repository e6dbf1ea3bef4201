"""Does a scanpath tell its trial's outcome? The paper's test, and the controls that it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...errors import GazeError, as_counts, check_count
from ...recipes import Recipe, get_recipe
from ...results import Shown
from ...stats.relabelling import shuffled_orders
from ...study import Study, some_ids
from ...words import plain
from ..model.fitting import choose_priors
from ..model.parameters import Stack
from ..model.priors import Priors
from ..model.sequences import POSITION, Columns, Sequences, read_sequences
from ..model.variational import Search, fit_units


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Shown):
    """How often a trial is likeliest under its own outcome's HMM.

    Attributes
    ----------
    viewers
        By test, model and viewer: ``accuracy`` and ``balanced_accuracy``.
    left_out
        The viewers who have only one outcome.
    """

    viewers: pd.DataFrame
    outcome: str
    left_out: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """The mean over viewers."""
        return self.viewers.groupby(["test", "model"], sort=False).mean()

    @property
    def accuracy(self) -> float:
        """Of the HMMs, cross-validated."""
        return float(self.table["accuracy"]["cross-validated", "hmm"])

    @property
    def attrs(self) -> dict[Any, Any]:
        """How it was made, as a table records that."""
        return self.viewers.attrs

    def summary(self) -> str:
        accuracy, balanced = self.table["accuracy"], self.table["balanced_accuracy"]
        text = (
            f"On unseen trials, HMMs predict {self.outcome!r} with accuracy {self.accuracy:.3f} "
            f"(balanced {balanced['cross-validated', 'hmm']:.3f}); each viewer's commonest outcome "
            f"gives {accuracy['baseline', 'majority']:.3f}. In sample they reach "
            f"{accuracy['in sample', 'hmm']:.3f}, and {accuracy['in sample, shuffled', 'hmm']:.3f} "
            "with shuffled labels."
        )
        names = some_ids(self.left_out)
        return text + (f" Left out for having only one outcome: {names}." if names else "")

    def details(self) -> pd.DataFrame:
        return self.table


def predict(
    study: Study,
    outcome: str = "correct",
    states: int | Iterable[int] = (1, 2, 3),
    restarts: int = 20,
    seed: int = 0,
    *,
    recipe: str | Recipe = "robust",
    features: Columns = POSITION,
    priors: str | Priors | None = None,
    folds: int = 10,
    permutations: int = 5,
) -> Prediction:
    """Test whether a scanpath tells its trial's outcome, such as a correct answer.

    An HMM is fitted to each viewer's trials of each outcome, and a trial goes to the likeliest.
    Each test is made with and without the transitions: on unseen trials in `folds` folds, on the
    trials that were fitted (as in the paper), and on those after shuffling each viewer's labels.

    Parameters
    ----------
    outcome
        A column with one value in each trial.
    states, restarts, seed, recipe, features, priors
        As in `fit`.
    permutations
        How many times the labels are shuffled.

    Returns
    -------
    Prediction
        Accuracy by test and viewer, with the means in ``table``.

    References
    ----------
    Chuk, Chan and Hsiao (2014), Understanding eye movements in face recognition using hidden Markov
    models, Journal of Vision.
    """
    check_count("folds", folds, 2)
    check_count("permutations", permutations)
    search, recipe = Search(as_counts("states", states), restarts, seed), get_recipe(recipe)
    trials = read_sequences(study, ["viewer", outcome], features, recipe)
    kinds = trials.table.groupby("viewer")[outcome].nunique()
    if (kinds < 2).all():
        raise GazeError(f"No viewer has trials with two values of {outcome!r}.")
    trials = trials.take(trials.table["viewer"].map(kinds > 1).to_numpy())
    (viewer, ids), label = trials.units(["viewer"]), trials.units([outcome])[0]
    chosen = choose_priors(
        recipe.hmm_priors if priors is None else priors, trials, viewer, study, search
    )

    rng, everything = np.random.default_rng(seed), np.arange(len(label))
    fold = trials.folds(["viewer", outcome], folds, rng)
    unseen = np.empty((2, len(label)), int)
    for number in np.unique(fold):
        test = fold == number
        unseen[:, test] = _classify(trials, viewer, label, ~test, test, chosen, search)
    tests = [("cross-validated", label, unseen)]
    for name in ["in sample"] + ["in sample, shuffled"] * permutations:
        truth = label if name == "in sample" else label[shuffled_orders(viewer, 1, rng)[0]]
        guesses = _classify(trials, viewer, truth, everything, everything, chosen, search)
        tests.append((name, truth, guesses))
    commonest = pd.crosstab(viewer, label).to_numpy().argmax(axis=1)[viewer]
    rows = [
        (name, model, truth, guess)
        for name, truth, guesses in tests
        for model, guess in zip(["hmm", "no transitions"], guesses, strict=True)
    ] + [("baseline", "majority", label, commonest)]
    hits = pd.concat(
        trials.table[["viewer"]].assign(test=name, model=model, truth=truth, hit=guess == truth)
        for name, model, truth, guess in rows
    )
    keys = ["test", "model", "viewer"]
    recalls = hits.groupby([*keys, "truth"])["hit"].mean()
    table = hits.groupby(keys, sort=False)["hit"].mean().to_frame("accuracy")
    table["balanced_accuracy"] = recalls.groupby(keys).mean()
    table.attrs = trials.notes() | {"folds": folds, "permutations": permutations, "seed": seed}
    table.attrs["data"] = repr(study)
    table.attrs["procedure"] = (
        "A hidden Markov model was fitted to each viewer's trials of each value of "
        f"{plain(outcome)}, and a trial was given to the likeliest, in {folds}-fold "
        f"cross-validation (seed {seed})."
    )
    return Prediction(table, outcome, kinds.index.difference(ids).tolist())


def _classify(
    trials: Sequences,
    viewer: np.ndarray,
    label: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    priors: Priors,
    search: Search,
) -> np.ndarray:
    """The likeliest label of each test trial, with and without transitions."""
    cells, unit = np.unique(np.c_[viewer, label][train], axis=0, return_inverse=True)
    stack = Stack.of(fit_units(trials.take(train), unit, priors, search))
    numbers = np.full((label.max() + 1, viewer.max() + 1), -1)
    numbers[cells[:, 1], cells[:, 0]] = np.arange(len(cells))
    unseen, numbers = trials.take(test), numbers[:, viewer[test]]
    scores = [
        [
            unseen.totals(
                stack.log_densities(unseen.points, unseen.starts, row.clip(0), transitions)
            )
            for row in numbers
        ]
        for transitions in (True, False)
    ]
    return np.where(numbers < 0, -np.inf, scores).argmax(axis=1)
