"""``load``: from a name, a path or a DataFrame to a Study."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ..errors import GazeError, did_you_mean, looked_in
from ..study import Study
from .advice import named
from .attributes import is_attribute, read_attributes, with_attributes
from .datasets import fixatons
from .datasets.catalogue import DATASETS, load_dataset
from .exports.files import list_files
from .exports.fixations.checks import LEAST_IN_A_TABLE, check_positions, check_times
from .exports.fixations.filters import filtered_study
from .exports.fixations.merging import merged_study
from .exports.fixations.pixels import converted, frame_of
from .exports.fixations.placing import apply_offset
from .exports.fixations.sizes import describe_stimuli
from .exports.read import read_export
from .options import Options, as_frame

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Setting = str | Sequence[Any] | Mapping[str, Any] | None


def load(
    source: Table | Study = "demo",
    *,
    columns: Setting = None,
    time_unit: Setting = None,
    size: Setting = None,
    screen: Setting = None,
    images: str | os.PathLike[str] | None = None,
    offset: Setting = None,
    where: Setting = None,
    durations: Setting = None,
    origin: str | None = None,
    position_unit: str | float | None = None,
    names: str | None = None,
    trial_message: str | None = None,
    encoding: str | None = None,
    merge_ids: bool = False,
    attributes: Table | Sequence[Table] | None = None,
) -> Study:
    """Read fixations from a tracker's export, a table of your own, or a named data set.

    Each option takes Python values, or the text shown here. ``docs/your-own-data.md`` has examples,
    and ``docs/formats.md`` the formats and the rules.

    Parameters
    ----------
    source
        A data set's name, a file, a folder, a glob, a DataFrame or a Study.
    columns
        The column of each role that is not recognised: ``"stimulus=file,viewer=id"``.
    time_unit
        ``"s"``, ``"ms"``, ``"us"`` or ``"ns"``, or by column: ``"onset=s,duration=ms"``.
    size, screen
        The stimulus as it was shown, and the screen, in pixels: ``"1920x1080"``.
    images
        A folder of pictures named as the stimuli are, or one picture for them all.
    offset
        The stimulus's top left on the screen: ``"640,240"``, ``"centre"``, the column or two that
        hold it, or by a column's values: ``"side: left=0,240; right=960,240"``.
    where
        The rows to keep: ``"block != practice and rt < 900"``.
    durations
        The shortest and longest fixation to keep, in ms: ``"50,2000"``.
    origin
        Where x and y are 0: ``"top left"``, or with y up, ``"bottom left"`` or ``"centre"``.
    position_unit
        ``"px"``, ``"percent"``, ``"fraction"``, or the pixels in one unit, such as a degree.
    names
        Ids and attributes from the names of files and folders: ``"{group}/{stimulus}_{viewer}"``.
    trial_message
        The message that opens a trial in an EyeLink ``.asc`` file: ``"show {stimulus}"``.
    encoding
        The encoding of text that is neither Unicode nor Windows-1252: ``"cp1251"``.
    merge_ids
        Take ids that differ only in spelling, such as ``1``, ``01`` and ``1.0``, for one.
    attributes
        A table about the viewers or the stimuli, or its path, or several. Its columns join the
        fixations or the stimuli, and `where` may name them.

    Returns
    -------
    Study
        With positions in pixels from the stimulus's top left, and times in ms.

    Examples
    --------
    >>> table = pd.DataFrame({"subject": ["003", "003"], "x": [700, 900], "y": 300, "dur": 0.25})
    >>> load(table, time_unit="s", offset="640,240").fixations[["viewer", "x", "duration_ms"]]
      viewer      x  duration_ms
    0    003   60.0        250.0
    1    003  260.0        250.0
    """
    options = Options.parse(
        columns=columns,
        time_unit=time_unit,
        size=size,
        screen=screen,
        images=images,
        offset=offset,
        where=where,
        durations=durations,
        origin=origin,
        position_unit=position_unit,
        names=names,
        trial_message=trial_message,
        encoding=encoding,
        merge_ids=merge_ids,
        attributes=attributes,
    )
    sheets = read_attributes(options)
    later = [condition for condition in options.where if is_attribute(condition.column, sheets)]
    study = _read(source, replace(options, where=[c for c in options.where if c not in later]))
    for sheet in sheets:
        study = with_attributes(study, sheet)
    return filtered_study(study, replace(options, where=later, durations=None))


def _read(source: Table | Study, options: Options) -> Study:
    if isinstance(source, Study):
        return _adjust(source, options)
    if isinstance(source, str) and source in DATASETS:
        return _adjust(load_dataset(source), options)
    if isinstance(source, str | os.PathLike):
        try:
            return _load_path(Path(source).expanduser(), options, blank=source == "")
        except OSError as error:
            raise GazeError(f"{source} cannot be read: {error.strerror}.") from error
        except MemoryError:
            raise GazeError(f"{source} is too large for the memory that is available.") from None
    frame = as_frame(source)
    if not isinstance(frame, pd.DataFrame):
        raise GazeError(f"Give a name, a path or a DataFrame, not {type(source).__name__}.")
    return read_export("The table", frame, options)


def _load_path(path: Path, options: Options, blank: bool) -> Study:
    if fixatons.is_fixatons(path):
        return _adjust(fixatons.read(path), options, unchecked=True)
    if path.suffix.lower() == ".mat" and path.is_file():
        from .datasets.emod import read_struct

        return _adjust(read_struct(path), options, unchecked=True)
    attributes = [table for table in options.attributes if isinstance(table, Path)]
    if blank or not (paths := list_files(path, besides=attributes)):
        raise GazeError(
            f"There is no table at {'' if blank else str(path)!r}, and it is not one of the data "
            f"sets ({', '.join(DATASETS)}).{looked_in(path)}{_nearest(path)}"
        )
    study = read_export(str(path), paths, options)
    paths = [path.absolute() for path in paths]
    name = path.stem if path.is_file() else Path(os.path.commonpath([p.parent for p in paths])).name
    return replace(study, name=name, sources=tuple(paths))


def _nearest(path: Path) -> str:
    """A data set, or a file in the same folder, that a wrong path may have meant."""
    return did_you_mean(path.name, [*DATASETS, *(near.name for near in path.parent.glob("*"))])


def _adjust(study: Study, options: Options, unchecked: bool = False) -> Study:
    """Apply the options to a study that has its columns and units already.

    The result is checked if it is fresh from a user's files, or if an option moved its gaze.
    """
    for_exports = {
        "columns": options.columns,
        "time_unit": set(options.time_unit.values()) - {"ms"},
        "names": options.names,
        "trial_message": options.trial_message,
    }
    for name, given in for_exports.items():
        if given:
            raise GazeError(
                f"{named(name)} cannot apply: {study.name} has its columns, and its times in ms."
            )
    study = merged_study(study) if options.merge_ids else study
    study = filtered_study(study, options)
    table, stimuli = study.fixations, describe_stimuli(study.stimuli, options, options.screen)
    if options.position_unit or options.origin:
        frame = frame_of(table, stimuli, options, options.screen)
        unit, origin = options.position_unit or "px", options.origin or "top left"
        table = converted(table, unit, origin, frame, options)
    table = apply_offset(table, stimuli, options, options.screen)
    moved = table is not study.fixations or options.size
    study = replace(study, fixations=table, stimuli=stimuli)
    if len(table) >= LEAST_IN_A_TABLE and unchecked:
        check_times(study, study.name, options, {})
    if len(table) >= LEAST_IN_A_TABLE and (unchecked or moved):
        study = check_positions(study, study.name, options, is_file=False)
    return study
