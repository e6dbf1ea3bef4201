"""What one view shows: do the differences repeat, and if so, are there gaps between the items?"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...results import View
from ..faults.artefacts import Suspects
from ..gaps.null_tables import SIZES
from ..gaps.testing import BELL_LEVEL, LEVEL, Gaps, detectable_separation, find_gaps, outliers
from .evidence import Pairs, score_agreement, score_margins

Kind = Literal["groups", "unclear", "continuum", "noise", "too_little_data"]
# Groups this far apart do not overlap at all. A sample that would miss them shows no continuum.
PLAIN_TO_SEE = 6
FAINT = 0.3  # between halves: below it, the whole score is more noise than signal
GROWTH = (1.5, 2, 3, 4, 6, 10, 20)  # how much larger a study is tried, to say what would settle it


@dataclass(frozen=True)
class Finding:
    """The p-values are corrected for the number of views that were searched."""

    view: View
    pairs: Pairs
    splits: pd.DataFrame
    repeat_p: float
    kind: Kind = "noise"
    set_aside: dict[str, str] = field(default_factory=dict)
    gaps: Gaps | None = None
    labels: pd.Series | None = None
    outliers: tuple[str, ...] = ()
    margins: pd.DataFrame | None = None
    reliability: float = np.nan
    detectable: float = np.nan
    one_bell: bool = True
    artefacts: dict[str, float] = field(default_factory=dict)
    # What would settle an unclear finding: so many items, or so many times the replicates.
    items_needed: int | None = None
    replicates_factor: float | None = None

    @property
    def score_r(self) -> float:
        """How well the first score agrees between halves."""
        return self.splits["score_r"].mean()

    @property
    def is_faint(self) -> bool:
        """Whether items differ beyond chance, but too little for their scores to be of use."""
        return self.kind == "unclear" and self.score_r < FAINT

    def figures(self) -> dict[str, Any]:
        figures = {
            "kind": self.kind,
            "items": len(self.view.scores),
            "measures": tuple(self.view.features),
            "score_r": self.score_r,
            "repeat_p": self.repeat_p,
        }
        if self.gaps:
            figures |= {"directions": self.view.scores.shape[1], "outliers": self.outliers}
            figures |= {"k": self.gaps.k, "gap_p": self.gaps.p, "bell_p": self.gaps.bell_p}
            figures |= {"reliability": self.reliability, "detectable": self.detectable}
        return figures


def examine(
    view: View,
    pairs: Pairs,
    suspects: Suspects,
    *,
    replicates: float,
    searches: int,
    named: bool,
    seed: int,
) -> Finding:
    """Judge one of `searches` views, given its scores in pairs of halves, which may be `named`."""
    splits = score_agreement(pairs)
    p = view.repeat_p() if view.repeat_p and not named else splits["p"].median()
    finding = Finding(view, pairs, splits, min(1.0, p * searches))
    if finding.repeat_p > LEVEL or view.scores.empty:
        return finding

    scores, level = view.scores, LEVEL / searches
    gaps = find_gaps(scores.to_numpy(), seed, level, view.bends.to_numpy())
    gaps = replace(gaps, p=min(1.0, gaps.p * searches), bell_p=min(1.0, gaps.bell_p * searches))
    margins, reliability = score_margins(scores, pairs, replicates)
    labels = pd.Series(gaps.labels, scores.index, name="group") if gaps.k > 1 else None
    finding = replace(
        finding,
        gaps=gaps,
        labels=labels,
        outliers=tuple(scores.index[outliers(scores.to_numpy())]),
        margins=margins,
        reliability=reliability,
        detectable=detectable_separation(len(scores), scores.shape[1], reliability, level),
        one_bell=gaps.bell_p > BELL_LEVEL,
        artefacts=suspects.followed(scores.iloc[:, 0] if labels is None else labels),
    )
    if labels is not None:
        return replace(finding, kind="groups")
    if finding.one_bell and finding.detectable <= PLAIN_TO_SEE:
        return replace(finding, kind="continuum")
    return _with_needs(replace(finding, kind="unclear"), level)


def leading(findings: list[Finding]) -> Finding:
    """The one that the verdict speaks of first. Of equals, the earlier view."""

    def rank(finding: Finding) -> tuple[float, ...]:
        if finding.gaps is None:
            return (3,)
        if finding.kind == "groups":
            return 0, bool(finding.artefacts), finding.gaps.p, -finding.gaps.distance
        if not finding.one_bell:
            return 1, finding.gaps.bell_p
        return (2,)

    return min(findings, key=rank)


def _with_needs(finding: Finding, level: float) -> Finding:
    """How large a study would show groups as far apart as these seem, or as are plain to see."""
    assert finding.gaps is not None
    (items, directions), reliability = finding.view.scores.shape, finding.reliability
    # The fitted distance has this study's noise in it, and was the best of a search.
    fitted = (finding.gaps.distance - 0.5) / np.sqrt(max(reliability, 1e-9))
    target = PLAIN_TO_SEE if finding.one_bell else min(fitted, PLAIN_TO_SEE)

    def enough(items: int, replicates: float) -> bool:
        # Spearman and Brown's formula.
        lengthened = replicates * reliability / (1 + (replicates - 1) * reliability)
        return detectable_separation(items, directions, lengthened, level) <= target

    sizes = [int(np.ceil(items * times / 10) * 10) for times in GROWTH]
    return replace(
        finding,
        items_needed=next((n for n in sizes if n <= SIZES[-1] and enough(n, 1)), None),
        replicates_factor=next(
            (t for t in GROWTH if enough(items, t) and not enough(items, 1)), None
        ),
    )
