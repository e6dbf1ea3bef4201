"""A comparison in words: what was found, what else might explain it, and what was done."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..stats.factors import Factor
from ..stats.patterns import MOST_UNITS
from ..stats.relabelling import ALPHA
from ..stats.wording import p_text, permuting
from ..trust.faults.quality import SIGNS
from ..words import capital, counted, listed, plain
from .accuracy import FOLDS, REPEATS, holds_out_sets

if TYPE_CHECKING:
    from .comparison import Comparison

MOST_NAMED = 4  # further measures in a sentence; the table has them all


def findings(result: "Comparison") -> list[str]:
    """For each term: whether gaze differed, its clearest measure, and the accuracy."""
    said = []
    for term, factors in result.plan.terms.items():
        p, how, where = result.overall.loc[term, ["p", "p_how", "p_where"]]
        verb = "differed" if factors[0].levels else "varied"
        claim = f"gaze {verb} with {plain(factors[0].name)}"
        if len(factors) > 1:
            claim = f"the effect of {plain(factors[1].name)} depended on {plain(factors[0].name)}"
        test = f"({p_text(p)}, over {result.plan.tested_over(term)})"
        who = "viewers" if result.plan.viewer.any() else "the viewer"
        views = [("how", how), ("where", where)][:: 1 if how <= ALPHA else -1]
        (first, p_first), (second, p_second) = views
        if not p <= ALPHA:
            alone = f", although {first} {who} looked, taken alone, gave {p_text(p_first)}"
            said.append(
                f"There was no clear sign that {claim} {test}{alone * bool(p_first <= ALPHA)}."
            )
            continue
        link = "and" if p_second <= ALPHA else "but not clearly"
        said.append(
            f"{capital(claim)} {test}: in {first} {who} looked ({p_text(p_first)}) {link} in "
            f"{second} ({p_text(p_second)})."
        )
        said += _measures(result, term)
        if term in result.classification.index:
            row = result.classification.loc[term]
            said.append(
                f"Held-out viewers were classified by {plain(term)} with a balanced accuracy of "
                f"{row['accuracy']:.0%} (95% CI {100 * row['low']:.0f} to {row['high']:.0%}; "
                f"{row['shuffled']:.0%} with shuffled labels){_classified(result, term)}."
            )
    if result.study.simulated:
        said[0] = f"In simulated data, {said[0][0].lower()}{said[0][1:]}"
    return said


def doubts(result: "Comparison") -> list[str]:
    """What goes with a column and could pass for its effect."""
    said, uneven = [], result.quality.index[result.quality["p_adjusted"] <= ALPHA]
    for name, varies in result.plan.varies.items():
        if signs := [SIGNS[sign].words for term, sign in uneven if term == name]:
            said.append(
                f"The recordings themselves differed with {plain(name)}, in {listed(signs)}, which "
                "can make or hide a difference in gaze."
            )
        shifted = result.overall.loc[name, ["p", "p_where"]].max() <= ALPHA
        if shifted and varies == "between viewers" and result.aligned:
            said.append(
                "On stimuli with one layout, a calibration error that some viewers share cannot be "
                "told from a preference for a place."
            )
    return list(dict.fromkeys(said))


def steps(result: "Comparison") -> list[str]:
    """What was done, for a methods paragraph."""
    plan, settings, meanings = result.plan, result.settings, result.measures.attrs["meanings"]
    kinds = [listed(list(map(plain, f.levels))) if f.levels else "a quantity" for f in plan.factors]
    by = [f"{plain(name)} ({kind})" for name, kind in zip(plan.varies, kinds, strict=True)]
    areas = result.measures.attrs.get("areas", [])
    how = [meaning for name, meaning in meanings.items() if name not in areas]
    said = [
        f"We compared gaze by {listed(by)}, in {counted(len(plan.trials), 'trial')} of "
        f"{counted(plan.viewer.max() + 1, 'viewer')}.",
        permuting(plan, settings["permutations"], settings["seed"]),
        f"How viewers looked was measured in each trial by the {listed(how)}"
        + f", beside {len(areas)} measures of the areas of interest" * bool(areas)
        + ". The p-values were corrected over these measures by the step-down maximum statistic, "
        "and 95% intervals came from the t distribution.",
        "Where they looked was tested on "
        + "the areas' shares and on " * bool(areas)
        + "each trial's smoothed map of fixations"
        + ", by how far the effects of different viewers agreed"
        * bool(0 < plan.viewer.max() < MOST_UNITS)
        + ". The overall p was twice the smaller of those for the measures and the maps.",
    ]
    if len(result.contrasts):
        said.append(
            "Pairs of levels were compared after a significant term, with Holm's correction."
        )
    if "maps" in vars(result):  # they are made only when asked for
        searches = {
            "pooled over the stimuli" if maps.pooled else "made for each stimulus"
            for maps in result.maps.values()
        }
        counted_by = "fixation time" if settings["weight"] == "duration" else "fixations"
        smoothing = next(iter(result.maps.values())).smoothing
        said.append(
            f"Difference maps of the share of {counted_by} were smoothed with a Gaussian of SD "
            f"{smoothing:g} px, and {' or '.join(sorted(searches))}. Patches of cells with p < .05 "
            "were tested by their summed F, against the largest in any map under permutation."
        )
    said += [
        f"Viewers were classified by {plain(name)} with kernel ridge regression on the measures "
        f"and maps, in {FOLDS}-fold cross-validation repeated {REPEATS} times"
        f"{_classified(result, name)}."
        for name in result.classification.index
    ]
    return said


def level_name(factor: Factor, level: Any) -> str:
    """A level that can stand alone in a sentence: ``older``, ``blindspot 8`` or ``not correct``."""
    if isinstance(level, bool):
        return "not " * (not level) + plain(factor.name)
    if isinstance(level, str) and not level.isdigit():
        return plain(level)
    return f"{plain(factor.name)} {plain(level)}"


def _measures(result: "Comparison", term: str) -> list[str]:
    """The measure with the clearest effect in full, and the other significant ones by name."""
    effects, meanings = result.effects.loc[term], result.measures.attrs["meanings"]
    found = effects[effects["p_adjusted"] <= ALPHA].sort_values("F", ascending=False)
    if found.empty:
        return []
    said = [_effect(result, term, found.iloc[0], meanings[found.index[0]])]
    if others := [meanings[name] for name in found.index[1:]]:
        if len(others) > MOST_NAMED + 1:
            others[MOST_NAMED:] = [f"{len(others) - MOST_NAMED} more measures"]
        said.append(f"The effect also showed in {listed(others)}.")
    return said


def _effect(result: "Comparison", term: str, row: pd.Series, subject: str) -> str:
    way = result.plan.ways[term][0]
    (factor, *other), (pair, *other_pair) = way.term, result.tests.levels[term, row["contrast"]]
    if other and other_pair[0]:
        later, earlier = (level_name(other[0], level) for level in other_pair[0])
        subject = f"the change in {subject} from {earlier} to {later}"
    elif other:
        subject = f"the slope of {subject} on {plain(other[0].name)}"
    values, size = row[["estimate", "low", "high"]].to_numpy(float), row["standardised"]
    falls = values[0] < 0
    if pair:
        higher, lower = (level_name(factor, level) for level in pair[:: -1 if falls else 1])
        claim = f"was {'more positive' if other else 'higher'} for {higher} than for {lower}"
        values, size = (-values[[0, 2, 1]], -size) if falls else (values, size)
    else:
        claim = f"{'fell' if falls else 'rose'} with {plain(factor.name)}"
    unit = f" {row['unit']}"
    if row["unit"] == "diagonals":
        values, unit = 100 * values, "% of the diagonal"
    elif row["unit"] in ("log ms", "log s") and pair and not other:
        values, unit = 100 * np.expm1(values), "%"
    estimate, low, high = _rounded(values)
    amount = f"by {estimate}{unit}" if pair else f"at a slope of {estimate}{unit} per unit"
    slopes = [factor for factor in way.between if not factor.levels]
    symbol = "d" if way.between else "dz"
    symbol = ("r" if len(way.units.between) == 1 else "standardised slope") if slopes else symbol
    sized = f"{symbol} = {size:.2f}, " if np.isfinite(size) else ""
    return (
        f"{capital(subject)} {claim}, {amount} (95% CI {low} to {high}; {sized}corrected "
        f"{p_text(row['p_adjusted'])})."
    ).replace(" -", " −")


def _classified(result: "Comparison", name: str) -> str:
    """What a reader must know about who was classified, and against whom."""
    units, count = result.plan.ways[name][0].units, result.classification.loc[name, "viewers"]
    return (
        f", in a random {count:,} of the {units.count:,} viewers" * bool(count < units.count)
        + ", each measured against the others on the same stimuli, who were held out with them"
        * bool(holds_out_sets(units.sets))
    )


def _rounded(values: np.ndarray) -> list[str]:
    """An estimate and its bounds, to the decimals that give the estimate two digits."""
    decimals = max(0, 1 - int(np.floor(np.log10(abs(values[0]) or 1))))
    return [f"{value:,.{decimals}f}" for value in values]
