"""What a verdict holds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from ...errors import GazeError
from ...features.where import difference_maps
from ...recipes import Recipe
from ...results import Shown
from ...screening import apply_exclusions
from ...study import Axis, Study
from . import wording
from .findings import Finding, Kind


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Shown):
    """Whether there are groups: one paragraph to quote, and the evidence behind it.

    Attributes
    ----------
    kind
        ``groups`` if there are `k` separate groups. ``continuum`` if the differences repeat, and
        form one bell in a sample that would have shown plain groups. ``unclear`` if they repeat,
        and neither can be said. ``noise`` if there is no sign that they repeat. ``too_little_data``
        if nothing was tested.
    view
        The one that the labels and scores come from: ``how`` or ``where``, or a grouping's own.
    views
        What each view that was searched shows.
    artefacts
        The measures of data quality that the groups, or else the first score, follow.
    holds
        Whether the grouping that was judged matches the separate groups. None without one.
    evidence, splits
        The figures in the paragraph, and their values in each split.
    scores, meaning
        Each item's ``score`` on the most reliable direction, in SDs, with a 95% interval from
        ``low`` to ``high``; then ``score_2`` and so on. The first score's correlation with each
        measure.
    directions
        Items × the reliable directions of every view, as ``how_1`` or ``where_2``.
    separating
        As `scores`, on the directions that set separate groups furthest apart.
    labels, stability, confidence, features
        The groups, each one's Jaccard index over the halves, the share of halves that keep each
        item in its group, and each group's mean of each measure, in SDs. These describe the
        grouping that was judged, unless other, separate groups were found.
    set_aside
        The items that took no part, each with the reason.
    nested
        For subspaces, the verdict on the second step within each group.
    text
        The paragraph, which ``print(verdict)`` shows too.
    k
        The number of separate groups, or 1 if none were found.
    """

    kind: Kind
    study: Study
    axis: Axis
    evidence: dict[str, Any]
    settings: dict[str, Any]
    excluded: dict[str, int]
    caveats: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()  # the leading one first
    artefacts: tuple[str, ...] = ()
    set_aside: dict[str, str] = field(default_factory=dict)
    k: int = 1
    holds: bool | None = None
    splits: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame | None = None
    meaning: pd.Series | None = None
    separating: pd.DataFrame | None = None
    labels: pd.Series | None = None
    stability: pd.DataFrame | None = None
    confidence: pd.Series | None = None
    features: pd.DataFrame | None = None
    nested: dict[int, "Verdict"] = field(default_factory=dict)

    @property
    def view(self) -> str | None:
        return self.findings[0].view.name if self.findings else None

    @property
    def views(self) -> pd.DataFrame:
        rows = {finding.view.name: finding.figures() for finding in self.findings}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("view")
        return table.drop(columns=["measures", "outliers"], errors="ignore")

    @property
    def directions(self) -> pd.DataFrame | None:
        tables = [
            finding.view.scores.rename(columns=lambda name: name.removeprefix("score_")).add_prefix(
                f"{finding.view.name}_"
            )
            for finding in self.findings
            if finding.gaps
        ]
        return pd.concat(tables, axis=1) if tables else None

    @cached_property
    def maps(self) -> pd.Series:
        """Where the groups, or else high and low scorers, look: by stimulus, y and x."""
        if self.axis != "viewers" or self.scores is None:
            raise GazeError("Maps need a verdict on viewers whose differences repeat.")
        separate = self.labels if self.kind == "groups" else None
        return maps_of(self.study, self.settings["recipe"], separate, self.scores["score"])

    @property
    def text(self) -> str:
        return wording.paragraph(self)

    def summary(self) -> str:
        return self.text


def maps_of(
    study: Study, recipe: Recipe, labels: pd.Series | None, score: pd.Series | None = None
) -> pd.Series:
    """Difference maps of each group against the others or, without labels, of a score."""
    contrasts = (
        pd.DataFrame({"Each SD of the score": score}) if labels is None else _against_rest(labels)
    )
    return difference_maps(apply_exclusions(study, recipe, "viewers")[0], contrasts)


def _against_rest(labels: pd.Series) -> pd.DataFrame:
    members = pd.get_dummies(labels, dtype=float)
    if members.shape[1] == 2:
        return members[[1]].set_axis(["Group 1 − group 0"], axis=1)
    return members.rename(columns="Group {} − the others".format)
