"""``fit``: an HMM for each viewer, or for each value of any columns."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import GazeError, check_choice
from ...recipes import ROBUST, Recipe, get_recipe
from ...results import Shown
from ...study import Study, describe_counts
from ...words import counted
from .parameters import HMM
from .priors import Priors, data_priors, likelier_priors, paper_priors
from .sequences import POSITION, Columns, Sequences, as_columns, read_sequences
from .variational import Search, fit_units, mean_chains, settle_moves

LEARNING_ROUNDS = 4  # of fitting and updating the priors; each costs a whole fit
QUICK_RESTARTS = 8  # for fits that are repeated many times
SEARCH_SETTINGS = ("states", "restarts", "seed", "tolerance", "max_steps")


@dataclass(frozen=True, eq=False, repr=False)
class Models(Shown, Mapping):
    """Fitted HMMs, as a dict by id: ``models["003"]``.

    An id is a value of the one column in `by`, or a tuple of values of several.

    Attributes
    ----------
    settings
        How they were made. ``length`` and ``fixations`` are the median trial's and model's.
        ``states`` are those that were given or, after a search, run up to the most in any model.
    excluded
        The fixations that were left out, counted by reason.
    """

    hmms: Mapping[Any, HMM]
    by: tuple[str, ...]
    settings: Mapping[str, Any]
    recipe: Recipe = ROBUST
    priors: Priors | None = None
    excluded: Mapping[str, int] = field(default_factory=dict)
    study: Study | None = None

    def __getitem__(self, key: Hashable) -> HMM:
        return self.hmms[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.hmms)

    def __len__(self) -> int:
        return len(self.hmms)

    @property
    def features(self) -> tuple[str, ...]:
        return next(iter(self.hmms.values())).features

    @property
    def of_groups(self) -> bool:
        """Whether these are the group HMMs of a clustering."""
        return "k" in self.settings

    @property
    def index(self) -> pd.Index:
        if len(self.by) > 1:
            return pd.MultiIndex.from_tuples(list(self), names=self.by)
        return pd.Index(list(self), name=self.by[0] if self.by else None)

    @property
    def at_limit(self) -> list[Any]:
        """The ids of the models that took the most states that a search allowed."""
        if self.of_groups or self.settings["fixed_regions"] or len(self.settings["states"]) == 1:
            return []
        limit = self.settings.get("state_limit") or max(self.settings["states"])
        return [key for key, model in self.items() if model.states == limit]

    def trials(self, study: Study | None = None) -> Sequences:
        """The trials of their own study, or of another, as these models see them."""
        by = ("viewer", *self.by[1:]) if self.of_groups else self.by
        study = self.own_study() if study is None else study
        return read_sequences(study, by, self.features, self.recipe)

    def own_study(self) -> Study:
        if self.study is None:
            raise GazeError("These models came from a file: give their study to hmm.load.")
        return self.study

    def refit(self, study: Study) -> "Models":
        """The same analysis of another study, with fewer restarts. Priors are derived again."""
        search = {name: self.settings[name] for name in SEARCH_SETTINGS}
        if self.settings.get("state_limit"):
            search["states"] = None
        search["restarts"] = min(search["restarts"], QUICK_RESTARTS)
        source = self.settings["priors"]
        priors = self.priors if source == "given" else source
        regions = next(iter(self.values())) if self.settings["fixed_regions"] else None
        search |= {"features": self.features, "recipe": self.recipe, "regions": regions}
        return fit(study, self.by, priors=priors, **search)

    def summary(self) -> str:
        states = pd.Series([model.states for model in self.values()]).value_counts().sort_index()
        unfinished = sum(not model.converged for model in self.values())
        limit = (
            f" {len(self.at_limit):,} reached the limit of {states.index[-1]} states, "
            "and may fit better with more."
        )
        return (
            f"{counted(len(self), 'HMM')} of {', '.join(self.features)}"
            + (f" by {' and '.join(self.by)}" if self.by else "")
            + (f", for {self.study.title}" if self.study else "")
            + f". States: {', '.join(f'{k} in {count:,}' for k, count in states.items())}."
            + (limit if self.at_limit else "")
            + (f" {unfinished:,} did not converge." if unfinished else "")
            + (f" Fixations left out: {describe_counts(self.excluded)}." if self.excluded else "")
        )

    def details(self) -> pd.DataFrame:
        bounds = pd.DataFrame([model.bounds for model in self.values()], self.index)
        table = bounds.add_prefix("bound_")
        table.insert(0, "states", [model.states for model in self.values()])
        return table.assign(
            steps=[len(model.history) for model in self.values()],
            converged=[model.converged for model in self.values()],
        )


def fit(
    study: Study,
    by: Columns = "viewer",
    states: int | Iterable[int] | None = None,
    restarts: int = 50,
    seed: int = 0,
    *,
    recipe: str | Recipe = "robust",
    features: Columns = POSITION,
    priors: str | Priors | None = None,
    regions: HMM | None = None,
    tolerance: float = Search.tolerance,
    max_steps: int = Search.max_steps,
) -> Models:
    """Fit a hidden Markov model to each viewer's fixations, by variational Bayes.

    Parameters
    ----------
    by
        The column, or columns, whose values each get a model. They need one value in each trial.
        None fits one model, called ``"all"``.
    states
        The numbers of states (regions) to try. The one with the most evidence is kept, and unused
        states are pruned. The evidence is the variational bound, plus ln K! for the ways to number
        K states. None tries 1 to 3 and then, under ``robust``, one more for as long as that wins,
        up to 10.
    restarts, seed
        Random first guesses for each number of states. The toolbox uses 50.
    features
        Numeric columns: ``("x", "y", "duration_ms")`` adds duration as a third dimension.
    priors
        ``"data"`` (from the data's scale), ``"paper"``, ``"learned"`` (empirical Bayes, shared by
        all the models) or your own. None takes the recipe's.
    regions
        Hold the regions at this model's, in its order, and fit only starts and transitions.
    tolerance, max_steps
        A restart ends when its bound gains less than `tolerance` per fixation, when it is far
        behind a finished one, or after `max_steps`. With a tolerance of 0 it takes every step.

    Returns
    -------
    Models
        A mapping from id to `HMM`.

    References
    ----------
    Chuk, Chan and Hsiao (2014), Understanding eye movements in face recognition using hidden Markov
    models, Journal of Vision.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> models = eg.hmm.fit(eg.load("demo_faces"), restarts=5)
    >>> models["v01"].means.shape[1]
    2
    """
    by, recipe = as_columns(by), get_recipe(recipe)
    search = Search.of(states, recipe, restarts, seed, tolerance, max_steps)
    check_regions(regions)
    trials = read_sequences(study, by, regions.features if regions else features, recipe)
    unit, keys = trials.units(by)
    given = recipe.hmm_priors if priors is None else priors
    if regions:
        chosen, hmms = None, _fit_chains(trials, unit, regions, search)
    else:
        chosen = choose_priors(given, trials, unit, study, search)
        hmms = fit_units(trials, unit, chosen, search)
        if search.state_limit:
            most = max(*search.states, *(model.states for model in hmms))
            search = replace(search, states=tuple(range(1, most + 1)))
    settings = {
        "method": "Variational Bayes HMMs",
        "recipe": recipe,
        "priors": given if isinstance(given, str) else "given",
        "fixed_regions": regions is not None,
        **asdict(search),
        "length": int(np.ceil(np.median(trials.lengths))),
        "fixations": float(np.median(np.bincount(unit, trials.lengths))),
    }
    named = dict(zip(keys, hmms, strict=True))
    return Models(named, by, settings, recipe, chosen, trials.excluded, study)


def check_regions(regions: object) -> None:
    if not isinstance(regions, HMM | None):
        raise GazeError("regions must be an HMM, such as HMM.build(means, covariances).")


def choose_priors(
    given: str | Priors, trials: Sequences, unit: np.ndarray, study: Study, search: Search
) -> Priors:
    if isinstance(given, Priors):
        if len(given.mean) != len(trials.features):
            raise GazeError(f"The priors have {len(given.mean)} dimensions, for {trials.features}.")
        return given
    check_choice("priors", given, ["data", "paper", "learned"])
    priors = paper_priors(trials, study) if given == "paper" else data_priors(trials)
    quick = replace(search, restarts=min(search.restarts, QUICK_RESTARTS))
    for _ in range(LEARNING_ROUNDS if given == "learned" else 0):
        priors = likelier_priors(priors, fit_units(trials, unit, priors, quick))
    return priors


def _fit_chains(trials: Sequences, unit: np.ndarray, regions: HMM, search: Search) -> list[HMM]:
    counts, settled = settle_moves(trials, unit, regions, 0, search.max_steps, search.tolerance)
    chains = mean_chains(counts)
    fixed = (regions.means, regions.covariances, regions.features)
    return [
        HMM(chain[0], chain[1:], *fixed, converged=bool(done))
        for chain, done in zip(chains, settled, strict=True)
    ]
