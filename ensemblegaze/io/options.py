"""The reading options, parsed from Python values or from the text of a command line."""

import codecs
import json
import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import GazeError, check_choice
from .advice import named, option
from .exports.profiles import ROLES, unit_of
from .exports.sheets.values import spell
from .limits import LIMITS, check_limit
from .templates import message_pattern, names_pattern

MS_PER = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}
ORIGINS = ("top left", "bottom left", "centre")
SHARES = {"fraction": 1.0, "percent": 0.01}  # of a side, in one unit
Pair = tuple[float, float]
QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""


@dataclass(frozen=True)
class Condition:
    column: str
    operator: str  # "in", "not in", "<", "<=", ">" or ">="
    values: list[str]
    text: str


@dataclass(frozen=True)
class Offset:
    """Where the stimulus is on the screen: at one `point`, or as `columns` say for each row."""

    centred: bool = False  # the points are its centre, not its top left; with none, the screen's
    point: Pair | None = None
    columns: tuple[str, ...] = ()
    by_value: Mapping[str, Pair] | None = None


@dataclass(frozen=True)
class Options:
    columns: dict[str, str | None]  # None: the table has no such column
    time_unit: dict[str, str]  # by role or column; "" for all
    size: Pair | None
    screen: Pair | None
    images: Path | None
    offset: Offset | None
    where: list[Condition]
    durations: Pair | None
    origin: str | None
    position_unit: str | float | None  # a name, or the pixels in one unit
    names: re.Pattern[str] | None
    trial_message: re.Pattern[str] | None
    encoding: str | None
    merge_ids: bool
    attributes: list[Path | pd.DataFrame]

    @classmethod
    def parse(cls, **given: Any) -> "Options":
        given = {name: _decoded(value) for name, value in given.items()}
        if not isinstance(images := given["images"], str | os.PathLike | None):
            raise _malformed("images", images, "the path of a folder")
        return cls(
            columns=_columns(given["columns"]),
            time_unit=_time_unit(given["time_unit"]),
            size=_size("size", given["size"]),
            screen=_size("screen", given["screen"]),
            images=None if images is None else Path(images).expanduser(),
            offset=None if given["offset"] is None else _offset(given["offset"]),
            where=_where(given["where"]),
            durations=None if given["durations"] is None else _durations(given["durations"]),
            origin=_origin(given["origin"]),
            position_unit=_position_unit(given["position_unit"]),
            names=names_pattern(_text("names", given["names"], "{stimulus}_{viewer}")),
            trial_message=message_pattern(
                _text("trial_message", given["trial_message"], "show {stimulus}")
            ),
            encoding=_encoding(given["encoding"]),
            merge_ids=_switch("merge_ids", given["merge_ids"]),
            attributes=_tables(given["attributes"]),
        )

    def columns_with(self, **more: str | None) -> str:
        """How to pass the columns that were mapped and some more, for a message."""
        pairs = (f"{role}={name or ''}" for role, name in (self.columns | more).items())
        return option("columns", ",".join(pairs))


def _size(name: str, value: Any) -> Pair | None:
    if value is None:
        return None
    pair = _pair(re.sub("[xX×]", ",", value) if isinstance(value, str) else value)
    if pair is None or min(pair) <= 0:
        raise _malformed(name, value, 'a width and a height in pixels, such as "1920x1080"')
    check_limit(named(name), "pixels a side", max(pair))
    return pair


def _malformed(name: str, value: Any, form: str) -> GazeError:
    return GazeError(f"{named(name)} must be {form}, not {value!r}.")


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(value)
    return None if isinstance(value, str) and not value.strip() else value


def as_frame(value: Any) -> Any:
    """A polars or Arrow table as pandas's. Anything else stays as it is."""
    return value.to_pandas() if hasattr(type(value), "to_pandas") else value


def _tables(value: Any) -> list[Path | pd.DataFrame]:
    if value is None or isinstance(value, list | tuple):
        return [table for part in value or [] for table in _tables(part)]
    if isinstance(value, str | os.PathLike):
        return [Path(value).expanduser()]
    if isinstance(table := as_frame(value), pd.DataFrame | pd.Series):
        return [pd.DataFrame(table)]
    raise _malformed("attributes", value, "a table or its path, or a list of them")


def _text(name: str, value: Any, example: str) -> str | None:
    if not isinstance(value, str | None):
        raise _malformed(name, value, f'text, such as "{example}"')
    return value and value.strip()


def _origin(value: Any) -> str | None:
    if (text := _text("origin", value, "centre")) is None:
        return None
    origin = re.sub(r"[\s_-]+", " ", text.lower()).replace("center", "centre")
    check_choice(named("origin"), origin, ORIGINS)
    return origin


def _position_unit(value: Any) -> str | float | None:
    if value is None:
        return None
    name = {"%": "percent", "pixels": "px"}.get(text := str(value).strip().lower(), text)
    if name in ("px", *SHARES):
        return name
    with suppress(ValueError):
        if 0 < float(name) <= LIMITS["pixels a side"]:
            return float(name)
    forms = '"px", "percent", "fraction", or the pixels in one unit, such as 35 for a degree'
    raise _malformed("position_unit", value, forms)


def _encoding(value: Any) -> str | None:
    if (name := _text("encoding", value, "cp1251")) is None:
        return None
    try:
        "".encode(name)  # which also refuses codecs that are not for text
    except (LookupError, ValueError):
        raise _malformed("encoding", value, 'a known name, such as "cp1251" or "gbk"') from None
    return codecs.lookup(name).name


def _switch(name: str, value: Any) -> bool:
    if str(value).lower() not in ("true", "false", "none", "1", "0"):
        raise _malformed(name, value, "True or False")
    return str(value).lower() in ("true", "1")


def _parts(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [part.strip() for part in re.sub(r"^\((.*)\)$", r"\1", value.strip()).split(",")]
    return list(value) if isinstance(value, list | tuple | np.ndarray) else []


def _pair(value: Any) -> Pair | None:
    with suppress(TypeError, ValueError, OverflowError):
        first, second = map(float, _parts(value))
        if math.isfinite(first) and math.isfinite(second):
            return first, second
    return None


def _assignments(name: str, value: Any, example: str) -> dict[str, Any]:
    if value is None or isinstance(value, Mapping):
        return {str(left): right for left, right in (value or {}).items()}
    text = value if isinstance(value, str) else ",".join(map(str, _parts(value)))
    items = [item.partition("=") for item in re.split(r",(?=[^,=]+=)", text)]
    if not all(sign for _, sign, _ in items):
        raise _malformed(name, value, f'a mapping, such as "{example}"')
    return {left.strip(): right.strip() for left, _, right in items}


def _columns(value: Any) -> dict[str, str | None]:
    columns = _assignments("columns", value, "stimulus=file,viewer=id")
    for role in columns:
        check_choice(f"Each role in {named('columns')}", role, [*ROLES, "onset_ms", "duration_ms"])
    return {role: None if name in (None, "") else str(name) for role, name in columns.items()}


def _time_unit(value: Any) -> dict[str, str]:
    if isinstance(value, str) and "=" not in value:
        value = {"": value}
    units = _assignments("time_unit", value, "onset=s,duration=ms")
    units = {name: unit_of(str(unit)) or unit for name, unit in units.items()}
    for unit in units.values():
        check_choice(named("time_unit"), unit, MS_PER)
    return units


def _durations(value: Any) -> Pair:
    with suppress(TypeError, ValueError, OverflowError):
        low, high = (None if part in (None, "") else float(part) for part in _parts(value))
        limits = (0 if low is None else low, math.inf if high is None else high)
        if 0 <= limits[0] <= limits[1]:
            return limits
    raise _malformed("durations", value, 'the shortest and longest in ms: "50,2000" or "80,"')


def _offset(value: Any) -> Offset:
    given, centred = value, False
    if isinstance(value, str):
        if match := re.fullmatch(r"\s*cent(?:re|er)\s*(?::(.*))?", value):
            value, centred = (match[1] or "").strip(), True
        if match := re.fullmatch(r"([^:]+):(.*=.*)", value):
            items = (item.rpartition("=") for item in match[2].split(";") if item.strip())
            value = {match[1].strip(): {level.strip(): point for level, _, point in items}}
    if isinstance(value, Mapping) and len(value) == 1:
        [(column, points)] = value.items()
        if isinstance(points, Mapping):
            by_value = {spell(level): pair for level, p in points.items() if (pair := _pair(p))}
            if len(by_value) == len(points):
                return Offset(centred, columns=(str(column),), by_value=by_value)
    elif (point := _pair(value)) or (centred and not value):
        return Offset(centred, point)
    elif len(parts := _parts(value)) in (1, 2) and all(isinstance(p, str) and p for p in parts):
        return Offset(centred, columns=tuple(parts))
    forms = '"640,240", "centre", one or two columns, or "side: left=0,240; right=960,240"'
    raise _malformed("offset", given, forms)


def _where(value: Any) -> list[Condition]:
    if value is None:
        return []
    if isinstance(value, Mapping):
        conditions = []
        for column, wanted in value.items():
            values = list(
                map(spell, wanted if isinstance(wanted, list | tuple | set) else [wanted])
            )
            text = f"{column} in {', '.join(values)}"
            conditions.append(Condition(str(column), "in", values, text))
        return conditions
    if isinstance(value, list | tuple):
        return [condition for part in value for condition in _where(part)]
    if not isinstance(value, str):
        raise _malformed("where", value, 'conditions, such as "block != practice and rt < 900"')
    return [_condition(part.strip()) for part in _split(value, r"\s+and\s+|&+|;")]


def _condition(text: str) -> Condition:
    pattern = rf"({QUOTED}|.+?)\s*(==|!=|<=|>=|=|<|>|\snot in\s|\sin\s)\s*(.+)"
    match = re.fullmatch(pattern, text)
    if not match or len(_split(text, r"\sor\s|\|")) > 1:
        form = 'conditions joined by "and", each like "rt < 900" or "block not in 1, 2"'
        raise _malformed("where", text, form)
    column, operator, rest = (part.strip() for part in match.groups())
    values = _split(re.sub(r"^[(\[](.*)[)\]]$", r"\1", rest), ",") if "in" in operator else [rest]
    operator = {"==": "in", "=": "in", "!=": "not in"}.get(operator, operator)
    return Condition(_unquoted(column), operator, list(map(_unquoted, values)), text)


def _split(text: str, separator: str) -> list[str]:
    """Split, but not inside quotes."""
    hidden = re.sub(QUOTED, lambda match: "_" * len(match[0]), text)
    cuts = [0, *(at for match in re.finditer(separator, hidden) for at in match.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(QUOTED, text) else text
