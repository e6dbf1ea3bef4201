"""``Findings``: the results of one study, in the parts of its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ...comparisons import wording
from ...comparisons.comparison import Comparison
from ...comparisons.trial_table import trial_table
from ...errors import GazeError
from ...hmm import viewer_measures
from ...io.advice import in_terms_of
from ...recipes import get_recipe
from ...screening import apply_exclusions
from ...stats.factors import MEAN
from ...study import ITEM, Axis, Study
from ...trust.faults.audit import Audit, audit
from ...trust.faults.quality import data_quality
from ...trust.methods import methods
from ...trust.verdicts.verdict_result import Verdict
from ...trust.verdicts.wording import aspect
from ...words import counted
from ..notebook.run import Run
from . import exhibits
from .answers import answer_and_rest, by_term, data_doubts, has_telling_scores, what_to_compare
from .columns import attributes
from .hmm_summary import HMMSummary
from .item_tables import beside, placed

CELL_WORDS = {
    "recorded_s": "seconds of gaze",
    "recorded_s_per_trial": "seconds per trial",
    "estimated_s": "seconds of gaze, estimated from onsets",
    "estimated_s_per_trial": "estimated seconds per trial",
}
MOST_OWN = 12  # of the user's columns on the page; the file has all


@dataclass(frozen=True)
class Findings:
    """What a report says, draws and tabulates.

    Parameters
    ----------
    run
        From `start`.
    comparison, verdicts, hmms
        The results of `compare`, of `verdict` and of `summarise_hmms` on its study, if any.
    """

    run: Run
    comparison: Comparison | None = None
    verdicts: Sequence[Verdict] = ()
    hmms: HMMSummary | None = None

    @property
    def study(self) -> Study:
        return self.run.study

    @cached_property
    def audit(self) -> Audit:
        with in_terms_of(self.run.place):
            return audit(self.study)

    @cached_property
    def trials(self) -> pd.DataFrame:
        return trial_table(self.study, self.run.recipe)

    def answers(self) -> dict[str, str]:
        """The findings in a few sentences, by subject."""
        result = self.comparison
        with in_terms_of(self.run.place):
            known = by_term(result) if result else what_to_compare(self.study)
        said = {"Known groups and conditions.": known}
        for title, verdict in self._titled_verdicts.items():
            answer, rest = answer_and_rest(verdict)
            # The rest goes with the figure of the scores, if there is one.
            said[title] = answer if has_telling_scores(verdict) else f"{answer} {rest}".strip()
        excluded = apply_exclusions(self.study, get_recipe(self.run.recipe), "viewers")[1]
        doubts = [*data_doubts(self.audit, excluded), *(result.caveats if result else ())]
        return said | {"The data.": " ".join(doubts) or "The audit found no serious fault."}

    def design(self) -> str:
        """How much each viewer gave, and what the data lacks."""
        paths = self.study.scanpaths()
        trials = pd.Series(paths.index.codes[0]).value_counts()
        span = f"{trials.min():,} to " * bool(trials.min() < trials.max())
        text = (
            f"Each viewer has {span}{counted(trials.max(), 'trial')}, and the median trial has "
            f"{counted(int(pd.Series(paths.lengths).quantile(0.5, 'lower')), 'fixation')}."
        )
        times = {"onset_ms": "onsets", "duration_ms": "durations"}
        lacking = [words for name, words in times.items() if not self.study.has(name)]
        return f"{text} The data hold no {' or '.join(lacking)}." if lacking else text

    def faults(self) -> pd.DataFrame:
        """The audit's checks that found something."""
        rows = [
            (check, f"{count:,} of {of:,}. {note}".strip())
            for check, count, of, note in self.audit.findings.itertuples()
            if count
        ]
        return pd.DataFrame(rows, columns=["The audit's check", "Found"])

    def cells(self) -> pd.DataFrame:
        """How much data each group or condition has. It is empty if none were compared."""
        if not self.comparison:
            return pd.DataFrame()
        table = self.comparison.design.dropna(axis=1, how="all").rename(columns=CELL_WORDS)
        return table.reset_index(allow_duplicates=True)

    def gaze(self) -> exhibits.Exhibit:
        """A figure of all fixations on one stimulus, in which a wrong frame shows."""
        return exhibits.of_gaze(self.study)

    def figures(self) -> Iterator[exhibits.Exhibit]:
        """A figure for each finding, each as the arguments of ``run.figure``."""
        if self.comparison:
            yield from exhibits.of_comparison(self.comparison)
        for verdict in self.verdicts:
            yield from exhibits.of_verdict(verdict)
        if self.hmms:
            yield from exhibits.of_hmms(self.hmms)

    def table(self, axis: Axis, brief: bool = False) -> pd.DataFrame:
        """Every viewer or stimulus: the user's columns, groups, scores, quality and mean measures.

        A `brief` one, for the page, has no measures and no column that is the same for all.
        """
        own = self._own_columns(axis)
        ours = [part for v in self.verdicts if v.axis == axis for part in placed(v)]
        if self.hmms and axis == "viewers":
            ours += placed(self.hmms.verdict, "hmm_")
        quality = self.audit.viewers if axis == "viewers" else data_quality(self.study, axis)
        if brief:
            return beside(_varying(own).iloc[:, :MOST_OWN], [*ours, _varying(quality)])
        measures = self.trials.groupby(ITEM[axis])[list(self.trials.attrs["meanings"])].mean()
        if self.hmms and axis == "viewers":
            ours.append(viewer_measures(self.hmms.models)[["overall_entropy"]].add_prefix("hmm_"))
        return beside(own, [*ours, quality, measures.add_prefix("mean_")])

    def legend(self) -> str:
        """What the scores in the table of viewers are of."""
        said = []
        for verdict in self._titled_verdicts.values():
            if verdict.axis == "viewers" and verdict.scores is not None:
                name = "HMM score" if "judged" in verdict.settings else "score"
                apart = ", and its separating score is the direction that sets the groups apart"
                by = aspect(verdict, str(verdict.view))
                said.append(f"The {name} is by {by}{apart * (verdict.kind == 'groups')}.")
        if said:
            said.append(f"Scores are in SDs, with 95% intervals ({self.run.recipe} recipe).")
        return " ".join([*said, "The file has further columns."])

    def methods(self) -> str:
        """One text for all the results. Doubts that the findings state are not repeated."""
        results = [result for result in (self.comparison, *self.verdicts, self.hmms) if result]
        if not results:
            raise GazeError("No analysis applies to this study, so there are no methods.")
        text = methods(*results)
        for doubt in wording.doubts(self.comparison) if self.comparison else ():
            text = text.replace(f" {doubt}", "")
        return text

    @property
    def _titled_verdicts(self) -> dict[str, Verdict]:
        titled = {f"Types of {ITEM[verdict.axis]}.": verdict for verdict in self.verdicts}
        if len(self.study.stimuli) == 1:
            titled.pop("Types of stimulus.", None)
        if self.hmms and self.hmms.verdict.kind != "too_little_data":
            titled["Types of viewer, by their HMMs."] = self.hmms.verdict
        return dict(sorted(titled.items(), key=lambda item: item[1].axis == "stimuli"))

    def _own_columns(self, axis: Axis) -> pd.DataFrame:
        """With those that were compared first, a viewer's mean of a column among them."""
        own = attributes(self.study, ITEM[axis])
        if self.comparison and axis == "viewers":
            trials, by = self.comparison.plan.trials, self.comparison.settings["by"]
            means = [name for name in by if name.startswith(MEAN) and name not in own]
            own = own.join(trials.groupby("viewer")[means].first())
            return own[sorted(own, key=lambda name: name not in by)]
        return own


def _varying(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, table.nunique(dropna=False) > min(len(table) - 1, 1)]
