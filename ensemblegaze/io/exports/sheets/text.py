"""From a file's bytes to UTF-8."""

from collections.abc import Sequence
from pathlib import Path

from ....errors import GazeError
from ....study import some_ids
from ...advice import option
from .sheet import Sheet

UTF_8 = ["ascii", "utf-8"]
UNICODE = [*UTF_8, "utf-8-sig"]
UNICODE += [f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")]
# What Excel writes on Western Windows. A table has too few words to tell code pages apart: left
# to choose among all, detectors misread names such as Muñoz.
WESTERN = "cp1252"
HEAD_BYTES = 10_000  # of plain letters, these show the width; the rest would only cost time


def read_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """A file's text, and the encoding used. `encoding` is for a file that is not Unicode."""
    import chardet

    data = path.read_bytes()
    examined = HEAD_BYTES if data.isascii() else len(data)
    found = chardet.detect(
        data, max_bytes=examined, include_encodings=[*UNICODE, WESTERN], compat_names=False
    )["encoding"]
    if found is None:
        raise GazeError(f"{path} is not text, a workbook or Parquet. Export it as CSV first.")
    used = found if found in UNICODE else encoding or found
    return data if found in UTF_8 else data.decode(used, "backslashreplace").encode(), used


def encoding_notes(sheets: Sequence[Sheet], ids: Sequence[str]) -> list[str]:
    """A sentence if any text is not Unicode. An id shows its reader whether that was read right."""
    coded = [sheet for sheet in sheets if sheet.code_page]
    if not coded:
        return []
    files = some_ids([sheet.name for sheet in coded], 3)
    encoding = coded[0].code_page.replace("cp125", "Windows-125")
    shown = next((name for name in ids if not name.isascii()), ids[0])
    return [
        f"The text of {files} is not Unicode. It was read as {encoding}, which gives {shown!r}. "
        f"If that is garbled, name the right encoding, as in {option('encoding', 'cp1251')}."
    ]
