"""A viewer against themselves: do they look at a stimulus as they did the other time?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import GazeError, check_count
from ..features.metrics import IN_PIXELS, NAMES, SIMILARITIES, Metric, in_batches
from ..parallel import spread
from ..recipes import Recipe, get_recipe
from ..results import Shown
from ..screening import apply_exclusions
from ..stats.design import LEAST_TO_FLIP, Design
from ..stats.effects import measure_tests
from ..stats.factors import is_missing, trial_columns
from ..stats.relabelling import ALPHA
from ..stats.wording import p_text
from ..study import Study, describe_counts, some_ids, tally
from ..words import counted, plain

BASELINES = {
    "other_stimuli": "their own on other stimuli",
    "other_viewers": "other viewers' on the same stimulus",
}
TESTS = ["same", "baseline", "estimate", "low", "high", "standardised", "n", "p"]
LEAST_VIEWERS = 2  # for a spread, and so for any test


@dataclass(frozen=True, eq=False, repr=False)
class Similarity(Shown):
    """How alike each viewer's scanpaths are across two levels of a column.

    Attributes
    ----------
    table
        By viewer and stimulus: ``same`` compares the viewer with themselves on that stimulus,
        ``other_stimuli`` with themselves on the others, and ``other_viewers`` with the others on
        that one. The values are similarities or, for the five distances, distances.
    tests
        By baseline: the means over viewers of ``same`` and of the ``baseline``, and their
        difference, as an ``estimate`` that is positive when ``same`` is the more alike. It has a
        95% interval, dz (``standardised``), the viewers ``n``, and a two-sided ``p``.
    excluded, left_out
        The fixations that the recipe left out, and the scanpaths that took no part, by reason.
    unpaired
        The scanpaths with no partner at the other level. They serve only in the baselines.
    """

    study: Study
    table: pd.DataFrame
    tests: pd.DataFrame
    settings: Mapping[str, Any]
    excluded: Mapping[str, int]
    left_out: Mapping[str, int]
    unpaired: int

    @property
    def viewers(self) -> pd.DataFrame:
        """Each viewer's means of `table`."""
        return self.table.groupby("viewer").mean()

    @property
    def caveats(self) -> list[str]:
        said = [f"Some scanpaths were left out ({describe_counts(self.left_out)})."] * bool(
            self.left_out
        )
        if self.unpaired:
            said.append(
                f"With no partner at the other level, {counted(self.unpaired, 'scanpath')} served "
                "only in the baselines."
            )
        if 0 < (fewest := self.tests["n"].min()) < LEAST_TO_FLIP:
            said.append(f"With {fewest} viewers, a test can hardly reach significance.")
        return said

    @property
    def procedure(self) -> str:
        """Its sentences in `methods`."""
        settings = self.settings
        return (
            f"We compared each viewer's scanpaths on the same stimulus between {self._levels}, by "
            f"{self._measure}{_options_text(settings['options'])}, averaging over all pairs of "
            "repeated trials. The baselines paired the same two levels across different stimuli "
            "within a viewer, and across different viewers on a stimulus. Each viewer's mean "
            "difference from a baseline was tested by reversing its sign at random "
            f"({settings['permutations']:,} permutations, seed {settings['seed']}, two-sided)."
        )

    @property
    def text(self) -> str:
        """The paragraph."""
        unit = " px" * (self.settings["metric"] in IN_PIXELS)
        opening = "In simulated data, between" if self.study.simulated else "Between"
        said = [
            f"{opening} {self._levels}, a viewer's scanpaths on the same stimulus had a mean "
            f"{self._measure} of {_number(self.viewers['same'].mean())}{unit}."
        ]
        for name, row in self.tests.iterrows():
            if np.isnan(row["p"]):
                said.append(f"There were too few data to test them against {BASELINES[name]}.")
                continue
            clear = "more" if row["estimate"] > 0 else "less"
            claim = clear if row["p"] <= ALPHA else "not clearly more or less"
            mean, gain, low, high = map(_number, row[["baseline", "estimate", "low", "high"]])
            said.append(
                f"They were {claim} alike than {BASELINES[name]} ({mean}{unit}; advantage {gain}, "
                f"95% CI {low} to {high}, {p_text(row['p'])}, over {int(row['n']):,} viewers)."
            )
        return " ".join(said + self.caveats)

    def summary(self) -> str:
        return self.text

    def details(self) -> pd.DataFrame:
        return self.tests

    @property
    def _levels(self) -> str:
        first, second = map(plain, self.settings["levels"])
        return f"{plain(self.settings['by'])} {first} and {second}"

    @property
    def _measure(self) -> str:
        metric = self.settings["metric"]
        if metric == "density":
            return "correlation of density maps"
        return f"{NAMES[metric]} {'similarity' if metric in SIMILARITIES else 'distance'}"


def similarity(
    study: Study,
    by: str,
    metric: str = "density",
    recipe: str | Recipe = "robust",
    *,
    levels: Sequence[Any] | None = None,
    permutations: int = 1999,
    seed: int = 0,
    **options: Any,
) -> Similarity:
    """Compare each viewer's scanpaths on the same stimulus across two levels, such as two phases.

    Two baselines say what the likeness means. The same viewer on other stimuli has their habits,
    such as looking at the centre. Other viewers on the same stimulus have what draws everybody.

    Parameters
    ----------
    study
        From `load`.
    by
        A column with one value in each trial.
    metric, **options
        As in `scanpath_distances`.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`. It chooses the exclusions.
    levels
        The two values of `by` to compare, if it has more. Their order does not matter.
    permutations, seed
        How many random relabellings of the viewers each test makes, and their seed.

    Returns
    -------
    Similarity
        A paragraph, a ``table`` by viewer and stimulus, and the ``tests``.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> first = eg.simulate(8, 6).fixations
    >>> both = pd.concat([first.assign(trial="1"), first.assign(trial="2", x=first["x"] + 9)])
    >>> result = similarity(eg.load(both, size=(640, 480)), "trial")
    >>> bool(result.tests.loc["other_stimuli", "p"] < 0.05)
    True
    """
    check_count("permutations", permutations)
    check_count("seed", seed, least=0)
    if not isinstance(by, str):
        raise GazeError(f"by must name one column, not {by!r:.80}.")
    screened, excluded = apply_exclusions(study, recipe := get_recipe(recipe), "viewers")
    paths = screened.scanpaths()
    measure = Metric(screened, paths, metric, options)
    values = trial_columns(study, [by])[by].reindex(paths.index)
    levels, left_out = _two_levels(values, levels), dict(measure.left_out)
    level = pd.Index(levels).get_indexer(values)
    other = {f"scanpaths with another {plain(by)}, or none": measure.usable & (level < 0)}
    used = np.flatnonzero(tally(other, left_out) & measure.usable)

    viewer, stimulus = (codes.astype(int) for codes in paths.index.codes[:2])
    cell = np.unique(viewer * len(paths.index.levels[1]) + stimulus, return_inverse=True)[1]
    index = paths.index.droplevel("trial").unique()
    same, other_stimuli = _mean_distances(measure, used, level, viewer, cell)
    if np.isnan(same).all():
        raise GazeError(
            f"No viewer has scanpaths on the same stimulus with {by} = {levels[0]!r} and with "
            f"{levels[1]!r} that {NAMES[metric]} can compare. For groups of viewers, use compare."
        )
    other_viewers = _mean_distances(measure, used, level, stimulus, cell)[1]
    columns = {"same": same, "other_stimuli": other_stimuli, "other_viewers": other_viewers}
    table = pd.DataFrame(columns, index).dropna(subset="same")
    unpaired = int(np.isnan(same[cell[used]]).sum())
    table = 1 - table if metric in SIMILARITIES else table
    sign = 1 if metric in SIMILARITIES else -1
    tests = [_test(table[["same", name]], sign, permutations, seed) for name in BASELINES]
    settings: dict[str, Any] = {
        "by": by,
        "levels": levels,
        "metric": metric,
        "options": measure.options,
    }
    settings |= {"permutations": int(permutations), "seed": int(seed)}
    results = pd.DataFrame(tests, pd.Index(list(BASELINES), name="against"), TESTS)
    results = results.fillna({"n": 0}).astype(float).astype({"n": int})
    table.attrs = results.attrs = settings | {"recipe": recipe.record(), "excluded": excluded}
    settings = settings | {"recipe": recipe}
    return Similarity(study, table, results, settings, excluded, left_out, unpaired)


def _two_levels(values: pd.Series, asked: Sequence[Any] | None) -> list[Any]:
    found = pd.factorize(values[~is_missing(values)], sort=True)[1].tolist()
    levels = (
        found if asked is None else [value for value in found if value in np.array(asked, object)]
    )
    if len(levels) != 2 or (asked is not None and len(asked) != 2):
        raise GazeError(
            f"{values.name!r} has the values {some_ids(list(map(repr, found)))}. "
            "A similarity needs two, which levels can choose."
        )
    return levels


def _mean_distances(
    measure: Metric, used: np.ndarray, level: np.ndarray, group: np.ndarray, cell: np.ndarray
) -> np.ndarray:
    """Each cell's mean distance across the levels: to itself, and to the rest of its `group`.

    A cell is a viewer on a stimulus. Against the rest it stands on either side, so that the order
    of the levels does not matter. Each other cell counts once, however many trials it has.
    """
    from ..features._distances import add_to_cells

    order = used[np.lexsort((level[used], group[used]))]
    level, group, distances = level[order], group[order], measure.among(order)
    sums, cell = np.zeros((2, 2, cell.max() + 1)), cell[order]
    share = 1 / np.bincount(2 * cell + level)[2 * cell + level]
    first, keys = np.flatnonzero(level == 0), 2 * group + level
    spans = np.column_stack([first, *(keys.searchsorted(keys[first] + step) for step in (1, 2))])

    def add_up(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        near = slice(batch[0, 0], batch[-1, 2])
        own, place = np.unique(cell[near], return_inverse=True)
        part = np.zeros((2, 2, len(own)))
        add_to_cells(distances(batch), batch - near.start, place, share[near], part)
        return own, part

    for own, part in spread(add_up, list(in_batches(spans)), NAMES[measure.name]):
        sums[:, :, own] += part
    return sums[0] / np.where(sums[1] > 0, sums[1], np.nan)


def _test(pairs: pd.DataFrame, sign: int, permutations: int, seed: int) -> dict[str, float]:
    """The viewers' means of ``same`` against those of a baseline, as two levels within viewers."""
    means = pairs.dropna().groupby("viewer").mean().set_axis(["same", "baseline"], axis=1)
    if len(means) < LEAST_VIEWERS:
        return dict(means.mean())
    values = means.stack().rename_axis(["viewer", "pairing"]).to_frame("value")
    design = Design.of(values.reset_index().assign(stimulus=""), "pairing")
    effect = measure_tests(design, sign * values, permutations, seed).effects.iloc[0]
    return {**means.mean(), **effect[TESTS[2:]]}


def _options_text(options: Mapping[str, Any]) -> str:
    if "sigma" in options:
        return f" (smoothed with a Gaussian of SD {100 * options['sigma']:g}% of the diagonal)"
    if "grid" in options:
        bins = f"bins of {options['bin_ms']:g} ms" if options["bin_ms"] else "no time bins"
        return (
            f" ({options['grid'][0]} × {options['grid'][1]} cells, threshold "
            f"{options['threshold']:g}, gap value {options['gap']:g}, {bins})"
        )
    if limits := options.get("simplify"):
        return (
            f" (simplified at {100 * limits[0]:g}% of the diagonal, {limits[1]:g}° and "
            f"{limits[2]:g} ms)"
        )
    return ""


def _number(value: float) -> str:
    """To three decimals under 1, or as many as show its first digit."""
    decimals = 1 if abs(value) >= 1 else int(np.clip(-np.floor(np.log10(abs(value) or 1)), 3, 6))
    return f"{value:,.{decimals}f}".replace("-", "−")
