"""Which column is which. Where that cannot be known, the error names the candidates."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..study import NUMBERS
from .cells import labels, numbers
from .files import Export
from .filters import closest
from .options import Options, option
from .profiles import DECLARED, PLAIN, ROLES, among
from .sheet import find_column, listing

SAMPLES = (
    "holds raw gaze samples, not fixations. Detect fixations first: docs/your-own-data.md, under "
    '"Raw samples", has an example with the I-VT and I-DT of pymovements.'
)
OTHER_EVENT = r"(?i)(?:e?sacc|e?blink|pso$|(?:smooth.)?pursuit)"
PICTURE = r"(?i).+\.(?:jpe?g|png|bmp|tiff?|gif|webp|avi|mp4|mov|wmv)$"
STIMULUS_WORDS = r"(?i)stim|image|img|pic|photo|scene|face|item|page|file|video|movie"
VIEWER_WORDS = r"(?i)sub|part|obs|view|user|person|name|file|^id$"
SAMPLE = 200_000  # rows in which candidates are looked for
PER_FIXATION = r"(?i)(?:current|next|previous)_|aoi|.*interest.area|ip_|trial_label|data_file"


def assign_roles(export: Export, options: Options) -> dict[str, str]:
    """The column of each role: as the user said, or else by the profile's names."""
    cells, roles = export.cells, {}
    mapped = {role.removesuffix("_ms"): name for role, name in options.columns.items()}
    for role in ROLES:
        if role not in mapped:
            found = _recognised(export, role)
        elif (name := mapped[role]) is None:
            continue
        elif not (found := find_column(name, cells.columns)) and name != "file":
            raise GazeError(f"{export.name} has no column {name!r}. It has {closest(name, cells)}.")
        if found:
            roles[role] = found
    if lacking := [role for role in "xy" if role not in roles]:
        if any(among(DECLARED["samples"], cells.columns)):
            raise GazeError(f"{export.name} {SAMPLES}")
        raise GazeError(
            f"{export.name} has no {' and no '.join(lacking)} column that is known. Its header has "
            f"{closest(lacking[0], cells)}. Pass {option('columns', 'x=NAME,y=NAME')}."
        )
    for role in {"viewer", "stimulus", "x", "y", "onset", "duration"} & roles.keys():
        name, twin = roles[role], f"{roles[role]} (2)"
        if role not in mapped and twin in cells and not cells[name].equals(cells[twin]):
            raise GazeError(
                f"{export.name} has two columns called {name!r}. Pass "
                f"{option('columns', f'{role}={name}')} for the first, or {twin!r} for the second."
            )
        for sheet in export.sheets:
            if len(sheet.cells) and not find_column(name, sheet.cells.columns):
                raise GazeError(f"{sheet.name} lacks the column {name!r}, which the others have.")
    return roles


def ask_for_ids(export: Export, roles: dict[str, str], options: Options) -> None:
    """Raise if the viewer or the stimulus has no column yet, or several, and some might be it."""
    cells, questions, guesses = export.cells, [], {}
    free = [name for name in cells if name not in roles.values() or name == roles.get("recording")]
    for role in ("viewer", "stimulus"):
        if role in options.columns or role == roles.get(role, "").lower():
            continue
        if role in roles:
            plain = export.profile.is_plain(role)
            names = export.profile.matches(role, cells.columns) if plain else []
            names = [name for name in names if name in free and cells[name].notna().any()]
            rivals = [name for name in names if not _same_groups(cells[name], cells[roles[role]])]
            candidates = [roles[role], *rivals] if rivals else []
        elif role == "viewer":
            alone = export.profile is PLAIN and len(export.sheets) == 1
            candidates = _viewer_candidates(export, free) if alone else []
            if export.facts.empty:
                candidates = candidates or free or ["NAME"]
        else:
            asks = export.profile.ask != "none"
            candidates = _stimulus_candidates(export, roles, free) if asks else []
        if candidates:
            shown = [f"{name!r}{_summary(cells[name])}" for name in candidates[:8] if name in cells]
            questions.append(f"Which column names the {role}? Candidates: {', '.join(shown)}.")
            guesses[role] = next((c for c in candidates if c not in guesses.values()), "NAME")
    if questions:
        mapping = ",".join(f"{r}={name or ''}" for r, name in (options.columns | guesses).items())
        raise GazeError(
            f"{' '.join(questions)} Pass, for example, {option('columns', mapping)}. "
            f'If there is only one, give no name: "{list(guesses)[-1]}=".'
        )


def _recognised(export: Export, role: str) -> str | None:
    cells = export.cells
    for name in export.profile.matches(role, cells.columns):
        if role == "event" and export.profile.is_plain(role):
            if labels(cells[name]).cat.categories.str.match(OTHER_EVENT).any():
                return name  # a column called "type" is about events only if it names some
        elif name in NUMBERS or role in ("x", "y") or cells[name].notna().any():
            return name
    return None


def _viewer_candidates(export: Export, free: list[str]) -> list[str]:
    """Columns whose value holds for many rows on end, the likeliest first."""
    ranks = {}
    for name, values, is_text in _varying(export, free):
        hinted, count = bool(re.search(VIEWER_WORDS, name)), len(values.cat.categories)
        changes = _changes(values)
        if changes.mean() < 0.5 and (hinted or is_text or changes.sum() < count):
            ranks[name] = (hinted, is_text, count)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _stimulus_candidates(export: Export, roles: dict[str, str], free: list[str]) -> list[str]:
    """Columns that change between a viewer's trials, if any of them looks like a stimulus."""
    cells = export.cells.head(SAMPLE)
    same_viewer = np.diff(export.sheet_of[: len(cells)]) == 0
    if "viewer" in roles:
        same_viewer &= ~_changes(labels(cells[roles["viewer"]]))
    same_trial = (
        same_viewer & ~_changes(labels(cells[roles["trial"]])) if "trial" in roles else None
    )
    ranks, likely = {}, False
    family = Counter(re.sub(r"\d+", "", name) for name in free)  # p1, p2, ... are parts of one
    for name, values, is_text in _varying(export, free):
        levels, changes = values.cat.categories, _changes(values)
        steady = changes.mean() < 0.5 if same_trial is None else not changes[same_trial].any()
        pictures = levels.str.match(PICTURE).mean() > 0.5
        hinted = bool(re.search(STIMULUS_WORDS, name))
        if pictures or (steady and changes[same_viewer].any()):
            named = hinted or (is_text and len(levels) > 2)
            likely |= pictures or (named and export.profile.ask == "any")
            alone = family[re.sub(r"\d+", "", name)] < 4
            ranks[name] = (alone and (pictures or named), pictures, is_text, hinted, len(levels))
    found = sorted(ranks, key=ranks.__getitem__, reverse=True)
    return [name for name in found if any(ranks[name][:4])] if likely else []


def _varying(export: Export, names: list[str]) -> Iterator[tuple[str, pd.Series, bool]]:
    """The columns with several values, as labels, and whether those are words."""
    for name in names:
        if not re.match(PER_FIXATION, name):
            values = labels(export.cells[name].head(SAMPLE))
            if len(levels := values.cat.categories) > 1:
                yield name, values, bool(numbers(pd.Series(levels[:20]), export.mark)[1].any())


def _changes(values: pd.Series) -> np.ndarray:
    return np.diff(values.cat.codes) != 0


def _same_groups(one: pd.Series, other: pd.Series) -> bool:
    return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])


def _summary(column: pd.Series) -> str:
    values = column.dropna().astype("str").unique()
    return f" ({len(values):,} values, such as {listing(values[:1])})"
