"""The one data type: a table of fixations, with what is known about the stimuli."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .errors import GazeError, check_choice, did_you_mean
from .words import counted

Derived = TypeVar("Derived")
Axis = Literal["viewers", "stimuli"]
ITEM = {"viewers": "viewer", "stimuli": "stimulus"}
OTHER: dict[str, Axis] = {"viewers": "stimuli", "stimuli": "viewers"}
IDS = ["viewer", "stimulus", "trial"]
NUMBERS = ["x", "y", "onset_ms", "duration_ms"]
UNNAMED = "unnamed"  # the stimulus of a study that names none
STIMULUS_COLUMNS = {"width": float, "height": float, "image": "str"}
WIDE = 100  # columns; past this, pandas warns at each new one unless a copy has merged them


def item_of(axis: str) -> str:
    """The id column of an axis: ``viewer`` or ``stimulus``."""
    check_choice("axis", axis, ITEM)
    return ITEM[axis]


@dataclass(frozen=True)
class Scanpaths:
    """A study's scanpaths, sorted by viewer, stimulus and trial, each in time order.

    Scanpath ``i`` is ``rows[starts[i]:starts[i + 1]]`` of ``study.fixations``.
    """

    index: pd.MultiIndex  # viewer, stimulus, trial; the levels are sorted and all in use
    rows: np.ndarray
    starts: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owner(self) -> np.ndarray:
        """The scanpath of each entry of `rows`."""
        return np.repeat(np.arange(len(self.index)), self.lengths)

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """A value for each scanpath, as one for each row of ``study.fixations``."""
        spread = np.empty(len(self.rows), values.dtype)
        spread[self.rows] = values.repeat(self.lengths)
        return spread

    def only(self, keep: np.ndarray) -> "Scanpaths":
        """Without the fixations that a mask leaves out. `rows` still counts all of the study's."""
        if keep.all():
            return self
        kept = keep[self.rows]
        lengths = np.add.reduceat(kept, self.starts[:-1], dtype=int)
        starts = np.r_[0, lengths[lengths > 0].cumsum()]
        return Scanpaths(self.index[lengths > 0].remove_unused_levels(), self.rows[kept], starts)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Fixations of viewers on stimuli. Make one with `ensemblegaze.load`.

    Attributes
    ----------
    fixations
        ``viewer, stimulus, trial`` (strings), ``x, y`` (pixels from the top left), ``onset_ms,
        duration_ms`` (NaN if not recorded), then the user's columns. An optional boolean column
        ``viewer_known`` marks the rows whose viewer is certain.
    stimuli
        By stimulus: ``width, height`` (NaN if unknown), ``image`` (a path or missing), then
        the user's columns.
    trial_start_known
        Whether onsets count from the stimulus's onset, and not just from the first fixation.
    left_out
        The rows that reading left out, counted by reason.
    lost_rows
        By viewer, the fixations that reading left out as faulty: with no position, with no or a
        negative duration, or marked invalid. It has only the viewers who lost some, and also
        those who lost all.
    reading_notes
        Sentences about what reading assumed or passed over. The audit shows them.
    boxes
        Objects or areas of interest, if any: ``stimulus, label, confidence, x1, y1, x2, y2,
        detector``.
    paper
        What the ``paper`` recipe takes from a published data set: its time unit and k values.
    viewers
        The viewers' ids, sorted.
    name, simulated, citation, sources
        What the study is called, whether it is simulated, how to cite it, and the files read.
    """

    fixations: pd.DataFrame
    stimuli: pd.DataFrame
    name: str = "study"
    simulated: bool = False
    trial_start_known: bool = True
    left_out: Mapping[str, int] = field(default_factory=dict)
    boxes: pd.DataFrame | None = None
    paper: Mapping[str, Any] = field(default_factory=dict)
    citation: str = ""
    sources: tuple[Path, ...] = ()
    lost_rows: Mapping[str, int] = field(default_factory=dict)
    reading_notes: tuple[str, ...] = ()
    in_parts: bool = False  # its trials are pieces of longer ones, which the verdict has cut
    _derived: dict[Callable, tuple[list[pd.Series], Any]] = field(default_factory=dict, init=False)

    @classmethod
    def build(
        cls, table: pd.DataFrame, stimuli: pd.DataFrame | None = None, **facts: Any
    ) -> "Study":
        """Complete and check a table that already has our column names and units.

        Parameters
        ----------
        table
            The fixations, with ``viewer``, ``x`` and ``y`` at least. `load` takes any other table.
        stimuli
            A table by stimulus, with ``width``, ``height``, ``image`` or columns of your own.
        **facts
            Other attributes of the study, such as its ``name``.
        """
        if lacking := [name for name in ("viewer", "x", "y") if name not in table]:
            raise GazeError(f"The fixations have no {' and no '.join(lacking)} column.")
        defaults = {"stimulus": UNNAMED, "trial": "1", "onset_ms": np.nan, "duration_ms": np.nan}
        first = np.zeros(len(table), int)  # taking a string is much quicker than broadcasting it
        table = table.assign(
            **{name: pd.Index([v]).take(first) for name, v in defaults.items() if name not in table}
        )
        table = table.astype(dict.fromkeys(IDS, "str") | dict.fromkeys(NUMBERS, float))
        table = table[IDS + NUMBERS + [name for name in table if name not in IDS + NUMBERS]]
        left_out = dict(facts.pop("left_out", {}))
        no_position = ~(np.isfinite(table["x"]) & np.isfinite(table["y"]))
        lost_rows = Counter(facts.pop("lost_rows", {}))
        lost_rows.update(table["viewer"][no_position].dropna())
        unusable = {"no position": no_position} | {f"no {id}": table[id].isna() for id in IDS}
        keep = tally(unusable, left_out)
        table = (table if keep.all() else table[keep]).reset_index(drop=True)
        if table.shape[1] > WIDE:
            table = table.copy()
        if table.empty:
            why = f" (left out: {describe_counts(left_out)})" if left_out else ""
            raise GazeError(f"The study is empty: it has no fixations{why}.")
        seen = pd.Index(table["stimulus"].unique(), name="stimulus").sort_values()
        stimuli = (pd.DataFrame() if stimuli is None else stimuli).reindex(seen)
        stimuli = stimuli.reindex(columns=list(dict.fromkeys([*STIMULUS_COLUMNS, *stimuli])))
        stimuli = stimuli.astype(STIMULUS_COLUMNS)
        return cls(table, stimuli, left_out=left_out, lost_rows=dict(lost_rows), **facts)

    @property
    def viewers(self) -> pd.Index:
        return pd.Index(self.fixations["viewer"].unique(), name="viewer").sort_values()

    @property
    def title(self) -> str:
        """The name to show, which says so when the data is simulated."""
        return f"{self.name} (simulated)" if self.simulated else self.name

    def has(self, column: str) -> bool:
        """Whether a column of the fixations or of the stimuli holds any value.

        ``width``, ``height`` and ``image`` mean the stimuli's size and picture, even if the user's
        fixations have columns of those names.
        """
        of_fixations = column in self.fixations and column not in STIMULUS_COLUMNS
        table = self.fixations if of_fixations else self.stimuli
        return column in table and bool(table[column].notna().any())

    def require(self, column: str, purpose: str) -> None:
        if column in STIMULUS_COLUMNS and not self.has(column):
            remedy = "their folder as images" if column == "image" else "size or images"
            needed = "pictures" if column == "image" else "size"
            raise GazeError(
                f"{purpose} needs the stimuli's {needed} ({column!r}), which {self.name} lacks. "
                f"Pass {remedy}."
            )
        if not self.has(column):
            held = [name for name in [*self.fixations, *self.stimuli] if self.has(name)]
            raise GazeError(
                f"{purpose} needs the column {column!r}, which {self.name} lacks."
                + did_you_mean(column, held)
            )

    def check_id(self, item: Literal["viewer", "stimulus"], name: str) -> None:
        ids = self.viewers if item == "viewer" else self.stimuli.index
        if name not in ids:
            hint = did_you_mean(name, ids) or f" It has {some_ids(ids, 3)}."
            raise GazeError(f"{self.name} has no {item} {name!r}.{hint}")

    def select(self, keep: ArrayLike) -> "Study":
        """Keep some of the fixations, as a new study.

        Parameters
        ----------
        keep
            True or false for each row of ``fixations``, as in ``study.fixations["phase"] ==
            "test"``.
        """
        fixations = self.fixations[np.asarray(keep, bool)].reset_index(drop=True)
        if fixations.empty:
            raise GazeError(f"The selection is empty: no fixation of {self.name} is left.")
        seen = self.stimuli.index.get_indexer(fixations["stimulus"].unique())
        lost_rows = self.lost_rows
        if lost_rows:  # nothing says in which trials they were, so each viewer keeps their share
            before, after = (
                table["viewer"].value_counts() for table in (self.fixations, fixations)
            )
            share = after.div(before, fill_value=0)
            lost_rows = {
                v: round(n * share.get(v, 1)) for v, n in lost_rows.items() if share.get(v, 1)
            }
        stimuli = self.stimuli.iloc[np.sort(seen)]
        return replace(self, fixations=fixations, stimuli=stimuli, lost_rows=lost_rows)

    def scanpaths(self) -> Scanpaths:
        """Group the fixations into scanpaths. Without onsets, row order is time order."""
        paths = self.derived(Study._scanpaths, [*IDS, "onset_ms"])
        return replace(paths, index=paths.index.copy())  # a table that gets it may rename it

    def derived(self, derive: Callable[["Study"], Derived], columns: list[str]) -> Derived:
        """``derive(self)``, kept until the user edits one of the `columns` that it depends on.

        pandas copies a column before writing to it, so those that are kept here never change.
        """
        now = [(self.stimuli if c in STIMULUS_COLUMNS else self.fixations)[c] for c in columns]
        kept = self._derived.get(derive)
        if kept is None or not all(map(pd.Series.equals, now, kept[0])):
            kept = self._derived[derive] = now, derive(self)
        return kept[1]

    def _scanpaths(self) -> Scanpaths:
        ids = [self.fixations[name].array for name in IDS]
        # Files keep a trial's rows together, so only the first row of each run needs a look-up.
        changes = np.logical_or.reduce([values[1:] != values[:-1] for values in ids])
        heads = np.flatnonzero(np.r_[True, changes])
        codes, levels = zip(*(pd.factorize(v.take(heads), sort=True) for v in ids), strict=True)
        shape = [len(level) for level in levels]
        keys, run_owner = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
        owner = np.repeat(run_owner, np.diff(heads, append=len(self.fixations)))
        rows = np.argsort(owner, kind="stable")
        onsets = self.fixations["onset_ms"].to_numpy()
        if 0 < np.isnan(onsets).sum() < len(onsets):  # a blank one keeps its place in the rows
            onsets = pd.Series(onsets).groupby(owner).ffill().fillna(-np.inf).to_numpy()
        if ((onsets[rows][1:] < onsets[rows][:-1]) & (np.diff(owner[rows]) == 0)).any():
            rows = np.lexsort((onsets, owner))
        index = pd.MultiIndex(
            levels, np.unravel_index(keys, shape), names=IDS, verify_integrity=False
        )
        return Scanpaths(index, rows, np.r_[0, np.bincount(owner).cumsum()])

    def __repr__(self) -> str:
        counts = [self.viewers, self.stimuli, self.scanpaths().index, self.fixations]
        things = ["viewer", "stimulus", "scanpath", "fixation"]
        viewers, stimuli, paths, fixations = map(counted, map(len, counts), things)
        return f"{self.title}: {viewers} × {stimuli}, {paths}, {fixations}"


def tally(reasons: Mapping[str, ArrayLike], counts: dict[str, int]) -> np.ndarray:
    """The mask of rows that no reason hits. Each other row is counted under its first reason."""
    keep = np.array(True)
    for reason, hit in reasons.items():
        dropped = keep & np.asarray(hit, bool)
        if dropped.any():
            counts[reason] = counts.get(reason, 0) + int(dropped.sum())
        keep = keep & ~dropped
    return keep


def describe_counts(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())


def some_ids(ids: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(str, ids[:most])) + (
        f" and {len(ids) - most:,} more" if len(ids) > most else ""
    )


def check_study(study: object) -> None:
    if not isinstance(study, Study):
        raise GazeError(f"Expected a study from ensemblegaze.load, not {type(study).__name__}.")


def rows_of(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The positions in some runs, one run after the other.

    >>> rows_of(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    new_firsts = lengths.cumsum() - lengths
    return np.arange(lengths.sum()) + (firsts - new_firsts).repeat(lengths)
