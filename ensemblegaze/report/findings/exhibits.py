"""The figure that supports each finding, with its numbers and its caption."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from ... import plots
from ...comparisons.comparison import Comparison
from ...hmm import describe
from ...stats.relabelling import ALPHA
from ...study import ITEM, Study
from ...trust.verdicts.verdict_result import Verdict
from ...words import capital, plain
from .answers import answer_and_rest, has_telling_scores
from .hmm_summary import HMMSummary

MOST_PATCHES = 100  # rows of a map's table; a study of many stimuli has thousands by chance


class Exhibit(NamedTuple):
    """The arguments of `Run.figure`."""

    name: str
    figure: Any
    table: pd.DataFrame | pd.Series
    caption: str
    title: str


def of_gaze(study: Study) -> Exhibit:
    """The fixations on the stimulus that most viewers saw, so that a wrong frame shows."""
    stimulus = study.fixations.groupby("stimulus")["viewer"].nunique().idxmax()
    figure, (left, right) = plots.style.panels(2, size=(4.8, 3.6))
    plots.gaze.fixations(study, stimulus, left)
    plots.gaze.heat_map(study, stimulus, right)
    check = (
        "If gaze misses the outline or its content, correct the size, offset or origin."
        if study.stimuli.loc[stimulus, ["width", "height"]].notna().all()
        else "Its size is unknown, so the frame cannot be checked."
    )
    caption = f"All fixations on the stimulus that most viewers saw. {check}"
    return Exhibit(
        "gaze", figure, plots.gaze.density(study, stimulus), caption, "Is the frame right?"
    )


def of_comparison(result: Comparison) -> Iterator[Exhibit]:
    """For each term: its clearest measure, its maps or, if nothing was found, the intervals."""
    for number, (term, factors) in enumerate(result.plan.terms.items(), 1):
        name, about = f"effect_{number}", " × ".join(plain(factor.name) for factor in factors)
        about, effects = capital(about), result.effects.loc[term]
        found = result.overall.loc[term] <= ALPHA
        if not found["p"] and effects["standardised"].notna().any():
            caption = "The 95% intervals, uncorrected, show how large an effect could still be."
            yield Exhibit(
                name, plots.comparisons.sizes(result, term), effects, caption, f"{about}."
            )
        if found["p"] and found["p_how"]:
            measure = effects.loc[effects["p_adjusted"] <= ALPHA, "F"].idxmax()
            point = "viewer" if result.plan.viewer.any() else "trial"
            figure, [ax] = plots.style.panels(size=(4.5 + 2 * (len(result.plan.factors) > 1), 3.6))
            if legend := plots.comparisons.measure(result, measure, ax).get_legend():
                legend.set(loc="upper left", bbox_to_anchor=(1, 1))
            yield Exhibit(
                f"{name}_how",
                figure,
                result.viewers[measure],
                f"The clearest measure. Each point is a {point}.",
                f"{about}: how.",
            )
        if found["p"] and found["p_where"] and (maps := result.maps[term]).contrasts:
            diffuse = not (maps.clusters["p"] <= ALPHA).any()
            yield Exhibit(
                f"{name}_where",
                plots.comparisons.maps(result, term),
                maps.clusters.head(MOST_PATCHES),
                maps.summary()
                + " The test of whole maps can find what no one patch shows." * diffuse,
                f"{about}: where.",
            )


def of_verdict(verdict: Verdict, prefix: str = "") -> Iterator[Exhibit]:
    """The scores, in the direction that separates any groups, and maps if places carry them."""
    if not has_telling_scores(verdict):
        return
    name = prefix + ITEM[verdict.axis]
    title = "Viewers, by their HMMs" if prefix else verdict.axis.capitalize()
    table = verdict.scores
    if verdict.separating is not None:
        table = verdict.separating.assign(group=verdict.labels)
    rest = answer_and_rest(verdict)[1]
    yield Exhibit(f"{name}_scores", plots.trust.scores(verdict), table, rest, f"{title}.")
    if verdict.view == "where":
        caption = "The stimuli that show the difference most: orange is more gaze, purple less."
        yield Exhibit(
            f"{name}_maps", plots.trust.maps(verdict), verdict.maps, caption, f"{title}: where."
        )


def of_hmms(summary: HMMSummary) -> Iterator[Exhibit]:
    typical = dict(list(summary.typical.items())[: plots.hmm.MOST_MODELS])
    yield Exhibit(
        "hmms",
        plots.hmm.models(typical, summary.study),
        describe(summary.typical),
        "Each ellipse holds 86% of a region's fixations. The numbers say where trials start, "
        "and where the eyes go next.",
        "Hidden Markov models.",
    )
    yield from of_verdict(summary.verdict, "hmm_")
