"""What results share: how they show themselves, and what a grouping carries for the verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .errors import GazeError
from .study import Axis, Study, describe_counts, some_ids
from .words import counted


class Shown:
    """Shows itself as a paragraph and, in a notebook, a table under it."""

    def summary(self) -> str:
        raise NotImplementedError

    def details(self) -> pd.DataFrame | None:
        return None

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        table = self.details()
        below = "" if table is None else table.to_html(float_format="{:.3g}".format, max_rows=30)
        return f"<p>{escape(self.summary())}</p>{below}"


@dataclass(frozen=True)
class View:
    """Where items lie, worked out without any group labels. The tables are indexed by item."""

    name: str  # a key of the verdict's ``wording.VIEWS``
    features: pd.DataFrame  # named measures, which say what a score or a group means
    scores: pd.DataFrame  # the reliable directions, standardised, the most reliable first
    weighted: pd.DataFrame  # the same, each as long as it is reliable: the space to group in
    bends: pd.DataFrame  # further directions, in which the cloud only curves
    scanpaths: pd.MultiIndex
    scores_from: Callable[[np.ndarray], pd.DataFrame]  # afresh, from a mask's `scanpaths`
    repeat_p: Callable[[], float] | None = None  # of "no item differs", if the unsplit data tell


# A number of groups, or a rule that finds one from where the items lie and a method's own proposal.
Count = int | Callable[[View, int], int]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Grouping(Shown):
    """Groups of viewers or stimuli. `verdict` can judge any of them.

    Attributes
    ----------
    labels
        By id. Groups are numbered from 0, largest first.
    settings
        ``method`` and whatever else decided the result.
    excluded
        The fixations that the recipe left out, counted by reason.
    set_aside
        The items that took no part and have no label, each with the reason.
    notes
        Sentences on what the design or the data did not allow. They are among the `caveats`.
    refit
        Runs the same analysis, with the same k, on another study.
    view_of
        Places a study's items in the kind of space that this analysis groups in.
    replicate
        What a repeat of the study would draw anew: ``stimulus``, ``viewer`` or ``trial``.
    judge
        Set when k was chosen automatically, so that the result shows its verdict.
    doubt
        Says whether the groups follow data quality. That takes time, so it waits until asked.
    k, sizes
        The number of groups, and the number of items in each.
    """

    labels: pd.Series
    study: Study
    axis: Axis
    settings: Mapping[str, Any]
    excluded: Mapping[str, int] = field(default_factory=dict)
    set_aside: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    refit: Callable[[Study], "Grouping"]
    view_of: Callable[[Study], View]
    replicate: str
    judge: Callable[["Grouping"], Any] | None = None
    doubt: Callable[["Grouping"], str] | None = None

    @property
    def k(self) -> int:
        return int(self.labels.nunique())

    @property
    def sizes(self) -> pd.Series:
        return self.labels.value_counts().sort_index().rename("size")

    @cached_property
    def verdict(self) -> Any:
        """The verdict of a grouping whose k was chosen automatically, otherwise None."""
        return self.judge(self) if self.judge else None

    @cached_property
    def caveats(self) -> tuple[str, ...]:
        """Sentences on the design, on the items that were set aside, and on data quality."""
        doubt = self.doubt(self) if self.doubt else ""
        return tuple(filter(None, [doubt, *self.notes, *name_set_aside(self.set_aside)]))

    @property
    def items(self) -> str:
        """What was grouped, in the plural."""
        names = self.labels.index.names
        return self.axis if len(names) == 1 else f"models by {' and '.join(map(str, names))}"

    def check_one_group_each(self, analysis: str) -> None:
        if self.labels.index.nlevels > 1:
            raise GazeError(
                f"{analysis} needs one group for each viewer, and these are groups of "
                f"{self.items}. Cluster the models of one condition."
            )

    def summary(self) -> str:
        text = (
            f"{self.settings['method']} of {len(self.labels):,} {self.items} of "
            f"{self.study.title}: {counted(self.k, 'group')} of "
            f"{', '.join(map(str, self.sizes))}."
        )
        if self.excluded:
            text += f" Fixations left out ({describe_counts(self.excluded)})."
        if len(alone := self.labels.index[~self.labels.duplicated(keep=False)]):
            text += f" Alone in a group, so more an outlier than a type: {some_ids(alone)}."
        chosen = [f"k was chosen automatically. {self.verdict}"] if self.judge else []
        return " ".join([text, *self.caveats, *chosen])

    def details(self) -> pd.DataFrame:
        members = self.labels.groupby(self.labels).apply(lambda group: some_ids(group.index))
        return self.sizes.to_frame().assign(**{self.items: members})


def name_set_aside(set_aside: Mapping[str, str]) -> list[str]:
    """A sentence for each reason."""
    by_reason: dict[str, list[str]] = {}
    for item, reason in set_aside.items():
        by_reason.setdefault(reason, []).append(item)
    return [f"{reason}, so set aside: {some_ids(ids)}." for reason, ids in by_reason.items()]


def by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber groups from 0, largest first. Equal sizes keep their order of appearance."""
    _, first, group, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[group]
