"""Do the same regions get visited in another order under another condition?"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...errors import GazeError, check_count
from ...recipes import Recipe
from ...results import Shown
from ...stats.design import Design
from ...stats.effects import measure_tests
from ...stats.wording import p_text, permuting
from ...study import Study
from ...words import plain
from ..model.fitting import Models, check_regions, fit
from ..model.parameters import HMM
from ..model.sequences import POSITION, Columns, read_sequences
from ..model.variational import count_moves, mean_chains

UNIT = {"viewers": "viewer", "stimuli": "stimulus", "trials": "trial"}


@dataclass(frozen=True, eq=False, repr=False)
class Conditions(Shown):
    """HMMs that share their regions, and a permutation test of their starts and transitions.

    Attributes
    ----------
    models
        By condition.
    p
        Of the hypothesis that the condition changes no start or transition.
    moves
        Each probability under each condition, with a p that is adjusted for testing them all.
    plan
        The design as the test sees it.
    """

    models: Models
    p: float
    moves: pd.DataFrame
    plan: Design
    study: Study
    settings: Mapping[str, Any]
    excluded: Mapping[str, int]

    @property
    def shuffled(self) -> str:
        """The test's unit: ``viewer``, ``stimulus`` (as well) or, for one viewer, ``trial``."""
        return UNIT[self.plan.ways[self.models.by[0]][-1].units.name]

    @property
    def permutations(self) -> int:
        return self.settings["permutations"]

    @property
    def caveats(self) -> list[str]:
        return self.plan.caveats

    @property
    def procedure(self) -> str:
        origin = "given" if self.settings["fixed_regions"] else "fitted to all trials"
        return (
            f"Starts and transitions among {self._regions} regions of a hidden Markov model, which "
            f"were {origin}, were counted in each trial and tested together. "
            + permuting(self.plan, self.permutations, self.settings["seed"])
        )

    def summary(self) -> str:
        [condition] = self.models.by
        text = (
            f"Starts and transitions among {self._regions} shared regions, by {plain(condition)}: "
            f"{p_text(self.p)}, from {self.permutations:,} permutations over "
            f"{self.plan.tested_over(condition)}."
        )
        return " ".join([text, *self.caveats])

    def details(self) -> pd.DataFrame:
        return self.moves

    @property
    def _regions(self) -> int:
        return next(iter(self.models.values())).states


def compare_conditions(
    study: Study,
    condition: str,
    regions: HMM | None = None,
    *,
    states: int | Iterable[int] = (2, 3),
    features: Columns = POSITION,
    recipe: str | Recipe = "robust",
    permutations: int = 9999,
    seed: int = 0,
) -> Conditions:
    """Test whether starts and transitions among shared regions depend on a column.

    The test respects the design, as in `ensemblegaze.compare`: a viewer counts once.

    Parameters
    ----------
    condition
        A column with one value in each trial. Its values are taken as categories.
    regions
        Without them, regions are fitted to all trials, blind to the condition.
    states, features, recipe
        As in `fit`.
    permutations, seed
        How many random relabellings the test makes, and their seed. The regions are the same with
        every seed.

    Returns
    -------
    Conditions
        ``p``, a model for each condition, and the table of ``moves``.
    """
    check_count("permutations", permutations)
    check_regions(regions)
    trials = read_sequences(
        study, ["viewer", condition], regions.features if regions else features, recipe
    )
    design = Design.of(trials.table, condition, categories=True)
    settings = {"recipe": trials.recipe, "fixed_regions": regions is not None}
    settings |= {"permutations": int(permutations), "seed": seed}
    regions = regions or fit(study, None, states, features=features, recipe=recipe)["all"]
    if regions.states < 2:
        raise GazeError("There is only one region, so there are no transitions to compare.")
    models = fit(study, condition, regions=regions, recipe=recipe)

    # What each trial did beyond what a chain that is blind to the condition expects: a score test.
    chain = trials.units([] if design.varies[condition] == "between viewers" else ["viewer"])[0]
    pooled = count_moves(trials, chain, regions, 0, 100)[chain]
    counts = count_moves(trials, np.arange(len(chain)), regions, pooled, 1)
    shares = mean_chains(pooled)
    excess = (counts - counts.sum(axis=2, keepdims=True) * shares).reshape(len(chain), -1)
    tests = measure_tests(design, pd.DataFrame(excess), permutations, seed)

    sources = ["start", *map(str, range(regions.states))]
    index = pd.MultiIndex.from_product([sources, sources[1:]], names=["from", "to"])
    moves = pd.DataFrame(
        {f"{condition}={key}": m.chain.ravel() for key, m in models.items()}, index
    )
    moves["p_adjusted"] = tests.effects["p_adjusted"].to_numpy()
    moves.attrs = trials.notes()
    return Conditions(models, tests.pooled.item(), moves, design, study, settings, trials.excluded)
