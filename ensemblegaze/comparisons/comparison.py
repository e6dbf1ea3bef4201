"""The result of `compare`. Its slower parts are worked out when they are first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..features.where import GazeMaps
from ..results import Shown
from ..stats.design import Design
from ..stats.effects import MeasureTests
from ..stats.patterns import pattern_test
from ..stats.unit_maps import Grid, TrialGaze
from ..study import Study
from . import wording
from .accuracy import COLUMNS, MOST_VIEWERS, held_out_accuracy
from .cells import cell_keys, cell_sizes, quality_tests, unit_means
from .difference_maps import DifferenceMaps, difference_maps
from .fold_products import Cells
from .trial_maps import free_of_count, one_layout


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Shown):
    """How gaze differs with one or two known columns.

    A *term* is a column, or the interaction of the two, as in ``"age:phase"``.

    Attributes
    ----------
    study, screened
        As it was given, and without the fixations that the recipe ``excluded``.
    plan
        The design as the tests see it. ``plan.varies`` says what each column varies over.
    measures
        The trials that were tested × their measures.
    """

    study: Study
    screened: Study
    plan: Design
    measures: pd.DataFrame
    tests: MeasureTests
    settings: Mapping[str, Any]
    excluded: Mapping[str, int]

    @cached_property
    def design(self) -> pd.DataFrame:
        """By cell: its viewers, stimuli, trials, and recorded or else estimated seconds."""
        return self._noted(cell_sizes(self.plan, self.screened, self.measures.index))

    @cached_property
    def quality(self) -> pd.DataFrame:
        """As `effects`, for the signs of poor recording."""
        return self._noted(quality_tests(self.plan, self.study, self.measures.index, *self._draws))

    @cached_property
    def overall(self) -> pd.DataFrame:
        """By term: ``p_how`` over the measures, ``p_where`` over maps and areas, and ``p``."""
        p, notes = self.effects["p_adjusted"], self.measures.attrs
        movements = self.measures.columns.difference(notes.get("areas", []))
        how, areas = (
            p.where(p.index.isin(names, level="measure")).groupby("term", sort=False).min()
            for names in (movements, notes.get("places", []))
        )
        shares = free_of_count(self._where)
        where = [
            max(pattern_test(way, shares, *self._draws) for way in ways)
            for ways in self.plan.ways.values()
        ]
        where_p = _either(areas, where)
        overall = _either(np.fmin(how, areas), where)  # the measures were corrected as one family
        return self._noted(pd.DataFrame({"p_how": how, "p_where": where_p, "p": overall}))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """By term and measure: ``estimate``, ``low``, ``high``, ``p``, ``p_adjusted`` and more."""
        table = self.tests.effects.copy()
        units = table.index.get_level_values("measure").map(self.measures.attrs["units"])
        table.insert(table.columns.get_loc("high") + 1, "unit", units)
        return self._noted(table)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """Every pair of levels, where a term of three or more is significant for a measure."""
        return self._noted(self.tests.contrasts)

    @cached_property
    def viewers(self) -> pd.DataFrame:
        """Each viewer's mean of each measure in each cell. With one viewer, the trials."""
        return self._noted(unit_means(self.plan, self.measures))

    @cached_property
    def means(self) -> pd.DataFrame:
        """Cells × measures: the mean of the viewers' means."""
        keys = cell_keys(self.plan)
        own = self.measures.reset_index(drop=True).groupby([*keys, self.plan.viewer]).mean()
        return self._noted(own.groupby(level=list(range(len(keys)))).mean())

    @cached_property
    def classification(self) -> pd.DataFrame:
        """By category of viewers: `accuracy`, its 95% interval, and that with shuffled labels."""
        plan, rows = self.plan, {}
        for name in (name for name, varies in plan.varies.items() if varies == "between viewers"):
            [factor], units = plan.terms[name], plan.ways[name][0].units
            if not factor.levels:
                continue
            labels = factor.values[units.heads]
            order = np.random.default_rng(self.settings["seed"]).permutation(len(labels))
            # Drawn group by group in turn, so that a sample keeps all of a small group.
            turns = pd.Series(labels[order]).groupby(labels[order]).cumcount()
            chosen = np.sort(order[np.argsort(turns.to_numpy(), kind="stable")[:MOST_VIEWERS]])
            keep, layout = np.isin(plan.viewer, chosen), plan.stimulus
            for other in units.within:
                layout = layout * len(other.levels) + other.values if other.levels else layout
            how = self.measures.to_numpy(float)[keep]
            viewer = chosen.searchsorted(plan.viewer[keep])
            cells = Cells.of(viewer, layout[keep], how, self._where[keep])
            rows[name] = held_out_accuracy(
                cells, labels[chosen], units.sets[chosen], self.settings["seed"]
            )
        table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="column"), COLUMNS)
        return self._noted(table.astype(float).astype({"viewers": int}))

    @property
    def accuracy(self) -> pd.Series:
        """By category of viewers: the balanced accuracy on viewers who were held out."""
        return self.classification["accuracy"]

    @cached_property
    def maps(self) -> dict[str, DifferenceMaps]:
        """By term: the ``difference``, and its ``clusters`` with their p."""
        paths, table, maps = self.screened.scanpaths(), self.screened.fixations, {}
        points = table[["x", "y"]].to_numpy()[paths.rows]
        amounts = np.ones(len(points))
        if self.settings["weight"] == "duration":
            amounts = np.nan_to_num(table["duration_ms"].to_numpy()[paths.rows]).clip(0)
        for term in self.plan.terms:
            pooled = self.is_pooled(term)
            # Maps of single stimuli are many, so their cells are coarser.
            grid = Grid.around(points, self.settings["smoothing"], per_sd=2 if pooled else 1)
            gaze = TrialGaze(grid, points, amounts, paths.lengths).take(self.plan.kept)
            maps[term] = difference_maps(self.plan, term, gaze, pooled, *self._draws)
            maps[term].cells.attrs = maps[term].clusters.attrs = self._notes
        return maps

    @cached_property
    def aligned(self) -> bool:
        """Whether the stimuli share one layout: as given, or else as their gaze suggests."""
        given, stimulus = self.settings["aligned"], self.plan.stimulus
        if given is not None and stimulus.any():
            return bool(given)
        return one_layout(self.screened, lambda: self._where, stimulus)

    def is_pooled(self, term: str) -> bool:
        """Whether a term has one map. So it has if no single stimulus could show it."""
        return self.aligned or self.plan.is_of_stimuli(term) or not self.plan.viewer.any()

    @property
    def caveats(self) -> list[str]:
        """Sentences on what was left out, and on what else could explain a difference."""
        return self.plan.caveats + wording.doubts(self)

    @property
    def steps(self) -> list[str]:
        """Its sentences in `methods`, which says once what two comparisons share."""
        return wording.steps(self)

    @property
    def procedure(self) -> str:
        return " ".join(self.steps)

    @property
    def text(self) -> str:
        """The paragraph."""
        return " ".join(wording.findings(self) + self.caveats)

    def summary(self) -> str:
        return self.text

    def details(self) -> pd.DataFrame:
        return self.overall

    @cached_property
    def _where(self) -> np.ndarray:
        return GazeMaps.of(self.screened).values[self.plan.kept]

    @property
    def _draws(self) -> tuple[int, int]:
        return self.settings["permutations"], self.settings["seed"]

    @property
    def _notes(self) -> dict[str, Any]:
        recipe = self.settings["recipe"].record()
        return {**self.settings, "recipe": recipe, "excluded": dict(self.excluded)}

    def _noted(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs = self._notes
        return table


def _either(one: pd.Series, other: list[float]) -> pd.Series:
    """The p of two tests together, by Bonferroni. A missing one was not made."""
    both = pd.DataFrame({"one": one, "other": other})
    return (both.min(axis=1) * both.count(axis=1)).clip(upper=1)
