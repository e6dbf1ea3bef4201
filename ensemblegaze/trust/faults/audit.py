"""What is odd about a study, before anything is concluded from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...features.effects import confounding
from ...features.measures import scanpath_measures
from ...features.placing.eligibility import scarce_items
from ...io.advice import named, option
from ...io.spellings import alike_ids
from ...recipes import MEANINGS, ROBUST
from ...results import Shown
from ...screening import (
    FAR_OFF,
    NO_DURATION,
    NO_GAZE,
    REPEATED,
    apply_exclusions,
    by_item,
    exclusions,
    off_stimulus,
    stuck_points,
)
from ...study import Scanpaths, Study, check_study, describe_counts, some_ids
from .quality import SHORT, data_quality
from .shifts import position_shifts

Check = tuple[str, int, int, str]  # its name, how many it found, of how many, and a note
FEW_FIXATIONS = 3  # the fewest that have a spread and two saccades
MANY_SHORT = 0.2  # of a viewer's fixations; a well-tuned detector leaves a few percent
MANY_LOST = 0.05  # the same; a good recording loses hardly any whole fixation
LITTLE_TIME = 0.5  # of the median viewer's recorded time in a trial
ELSEWHERE = 0.1  # of the stimulus's diagonal: what a screen four fifths as large gives
BEYOND_CHANCE = 10  # fixations that agree exactly; a few can by chance
NEAR_CONSTANT = 0.95  # of the scanpaths share one value
LEFT_OUT = "The robust recipe leaves them out."
SCREENED = {
    REPEATED: ("Repeated rows", "Was a file, or a part of one, saved or joined twice?"),
    NO_GAZE: (
        "Positions that stand for lost gaze",
        "Trackers write (0, 0) when they lose the eye.",
    ),
    FAR_OFF: ("Positions far off the screen", "Trackers write such values when they lose the eye."),
    NO_DURATION: ("Impossible durations", "Programs write 9999 or −1 for a missing value."),
}


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Shown):
    """What `audit` found in a study.

    Attributes
    ----------
    findings
        Each check's ``count``, out of how many (``of``), and a ``note`` with the likely cause.
    viewers
        Each viewer's data quality.
    left_out
        Viewers × reasons: the fixations that the robust recipe leaves out, and those ``kept``.
    """

    study: Study
    findings: pd.DataFrame
    viewers: pd.DataFrame
    left_out: pd.DataFrame

    def summary(self) -> str:
        found = self.findings[self.findings["count"] > 0]
        lines = [
            f"{check}: {count:,} of {of:,}. {note}".strip()
            for check, count, of, note in found.itertuples()
        ]
        return "\n".join(lines) or "The audit found nothing odd."

    def _repr_html_(self) -> str:
        return self.findings.to_html()


def audit(study: Study) -> Audit:
    """Count what is missing, impossible or unusual in a study, and say whose data it is in.

    Parameters
    ----------
    study
        From `load`.

    Returns
    -------
    Audit
        It prints what was found, and has the same as tables.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> int(eg.audit(eg.simulate(10, 10, missing=0.2)).findings.loc["Missing cells", "of"])
    100
    """
    check_study(study)
    paths, quality = study.scanpaths(), data_quality(study, "viewers")
    reasons = exclusions(study, ROBUST, "stimuli")
    left_out = by_item(study, reasons)
    checks = [
        *_of_reading(study),
        *_of_design(paths),
        *_of_fixations(study, paths, left_out, reasons),
        *_of_viewers(study, quality, left_out),
        *_of_stimuli(study),
    ]
    findings = pd.DataFrame(checks, columns=["check", "count", "of", "note"]).set_index("check")
    findings["note"] = findings["note"].where(findings["count"] > 0, "")
    return Audit(study, findings, quality, left_out)


def _of_reading(study: Study) -> Iterator[Check]:
    unread, notes = sum(study.left_out.values()), study.reading_notes
    rows = unread + len(study.fixations)
    yield "Rows left out in reading", unread, rows, describe_counts(study.left_out)
    yield "Notes from reading", len(notes), max(len(notes), 1), " ".join(notes)
    alike = alike_ids(study.viewers) + alike_ids(study.stimuli.index)
    yield (
        "Ids that differ only in spelling",
        sum(map(len, alike)),
        len(study.viewers) + len(study.stimuli),
        f"Such as {some_ids([' / '.join(names) for names in alike], 3)}. If each set is one viewer "
        f"or stimulus, pass {option('merge_ids', True)}.",
    )


def _of_design(paths: Scanpaths) -> Iterator[Check]:
    viewers, stimuli = paths.index.levshape[:2]
    missing = viewers * stimuli - len(paths.index.droplevel("trial").unique())
    yield "Missing cells", missing, viewers * stimuli, "Viewer × stimulus pairs with no scanpath."
    sets = confounding(paths.index, "viewers")
    yield "Viewers in separate sets", viewers * bool(sets), viewers, sets
    short = (paths.lengths < FEW_FIXATIONS).sum()
    yield "Short scanpaths", short, len(paths.index), f"Fewer than {FEW_FIXATIONS} fixations."


def _of_fixations(
    study: Study, paths: Scanpaths, left_out: pd.DataFrame, reasons: dict[str, np.ndarray]
) -> Iterator[Check]:
    rows, durations = len(study.fixations), study.fixations["duration_ms"]
    for reason, (check, cause) in SCREENED.items():
        counts = left_out[reason][left_out[reason] > 0]
        yield check, counts.sum(), rows, f"{cause} {LEFT_OUT} By viewer: {_worst(counts, ',')}."
    lost = reasons[NO_GAZE] | reasons[FAR_OFF]
    stuck = stuck_points(study, ~lost & ~reasons[REPEATED], len(left_out), BEYOND_CHANCE)
    points = study.fixations.loc[stuck, ["x", "y"]].value_counts().index
    yield (
        "Fixations on one exact point",
        stuck.sum(),
        rows,
        f"At {some_ids([f'({x:g}, {y:g})' for x, y in points], 3)}. They are kept. If the tracker "
        f"puts lost gaze there, leave them out with the option {named('where')}.",
    )
    yield "Missing durations", durations.isna().sum(), rows, "They count in no duration feature."
    yield (
        "Overlapping fixations",
        _overlapping(study, paths),
        rows,
        "They begin well before the last one ends. Is a trial or eye column missing?",
    )
    yield "Zero durations", (durations == 0).sum(), rows, ""
    short = durations.round(6).between(0, ROBUST.min_duration_ms, inclusive="left").sum()
    yield "Short fixations", short, rows, f"Under {ROBUST.min_duration_ms:g} ms. {LEFT_OUT}"
    off = (off_stimulus(study, paths) > 0) & ~lost
    yield "Off-image fixations", off.sum(), rows, "They are kept."


def _of_viewers(study: Study, quality: pd.DataFrame, left_out: pd.DataFrame) -> Iterator[Check]:
    viewers, drop = len(quality), "To leave a viewer out, pass " + option("where", "viewer != ID")
    short = quality[SHORT][quality[SHORT] > MANY_SHORT]
    yield "Viewers with many short fixations", len(short), viewers, _worst(short, ".0%")
    unread = pd.Series(1.0, pd.Index(study.lost_rows).difference(quality.index))
    lost = pd.concat([quality["share_of_fixations_lost"], unread])
    lost = lost[lost > MANY_LOST]
    note = f"{_worst(lost, '.0%')}. Was their tracking poor? {drop}."
    yield "Viewers with many lost fixations", len(lost), viewers + len(unread), note
    time = quality.get("recorded_time_ms", pd.Series())
    little = time[time < LITTLE_TIME * time.median()] / time.median()
    yield (
        "Viewers with little recorded time",
        len(little),
        viewers,
        f"As a share of the median viewer's, in each trial: {_worst(little, '.0%', True)}. "
        f"Their gaze was often lost, or their trials were shorter. {drop}.",
    )
    scarce = list(scarce_items(study, "viewers", ROBUST))
    note = f"Ids: {some_ids(scarce)}. Was the session cut short? They take no part in grouping."
    yield "Viewers with too little data", len(scarce), viewers, note
    usable = left_out["kept"].sum() > 0
    kept = apply_exclusions(study, ROBUST, "stimuli")[0] if usable else study
    apart = _elsewhere(kept)
    yield (
        "Viewers whose gaze lies elsewhere",
        len(apart),
        viewers,
        f"In pixels from the others': {_worst(apart, '.0f')}. Was their screen or calibration "
        f"another? Columns of screen width and screen height mend the first. {drop}.",
    )
    copies = _copies(kept)
    note = f"{some_ids(copies)}. Was one recording saved under several names? {drop}."
    yield "Viewers with identical data", len(copies), viewers, note


def _of_stimuli(study: Study) -> Iterator[Check]:
    stimuli, table = len(study.stimuli), study.fixations
    yield (
        "Stimuli of unknown size",
        study.stimuli[["width", "height"]].isna().any(axis=1).sum(),
        stimuli,
        "Pass size or images. Until then, the centre and the scale are those of the gaze.",
    )
    shifts = position_shifts(study)["advice"]
    yield "Stimulus shifts between trials", len(shifts), max(len(shifts), 1), " ".join(shifts)
    flat = _near_constant(study)
    yield "Near-constant features", len(flat), len(MEANINGS), ", ".join(flat)
    unknown = ~table.get("viewer_known", pd.Series(True, table.index)).astype(bool)
    yield (
        "Stimuli with uncertain viewer identity",
        table.loc[unknown, "stimulus"].nunique(),
        stimuli,
        "The robust recipe keeps them out of viewer analyses.",
    )


def _worst(values: pd.Series, style: str, ascending: bool = False) -> str:
    ranked = values.sort_values(ascending=ascending, kind="stable")
    return some_ids([f"{viewer} ({value:{style}})" for viewer, value in ranked.items()], 10)


def _overlapping(study: Study, paths: Scanpaths) -> int:
    onsets, durations = study.fixations[["onset_ms", "duration_ms"]].to_numpy()[paths.rows].T
    return int(((np.diff(onsets) < durations[:-1] / 2) & (np.diff(paths.owner) == 0)).sum())


def _elsewhere(study: Study) -> pd.Series:
    """The viewers whose median gaze is far from where the others look on the same stimuli."""
    table, points = study.fixations, study.fixations[["x", "y"]]
    offsets = points - points.groupby(table["stimulus"]).transform("median")
    by_viewer = offsets.groupby(table["viewer"])
    medians = by_viewer.median()
    apart = np.hypot(*(medians - medians.median()).to_numpy().T)
    sides = study.stimuli[["width", "height"]].median().to_numpy()
    # With no size, the gaze is taken to be around the middle of the screen.
    guess = np.maximum(2 * points.median().abs(), np.ptp(points.quantile([0.01, 0.99]), axis=0))
    diagonal = np.hypot(*np.where(np.isnan(sides), guess, sides))
    error = np.hypot(*offsets.std()) / np.sqrt(by_viewer.size())
    return pd.Series(apart, medians.index)[apart > ELSEWHERE * diagonal + 3 * error]


def _copies(study: Study) -> list[str]:
    sums = study.fixations.groupby("viewer")[["x", "y"]].agg(["size", "sum", "std"]).round(6)
    telling = (sums["x", "size"] >= BEYOND_CHANCE) & (sums["x", "std"] > 0)
    return list(sums.index[sums.duplicated(keep=False) & telling])


def _near_constant(study: Study) -> list[str]:
    measures = scanpath_measures(study, list(MEANINGS)).round(9)
    common = (measures == measures.median()).sum() / measures.count()
    return [MEANINGS[name] for name in measures if common[name] >= NEAR_CONSTANT]
