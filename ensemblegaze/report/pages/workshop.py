"""Student copies of the notebooks: no outputs, solutions or hints. And the docs beside them."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import nbformat

from ...folders import BUNDLED
from ...io.storage.files import read_text, read_whole, write_new
from ..notebook.parameters import answers
from ..notebook_files import NOTEBOOKS, every_notebook, exercises_of, read

LINK = re.compile(r"\[([^\[\]]*)\]\((?![a-z]+:|#)([^)#\s]+)(#[^)\s]*)?\)")  # text, file, anchor
MARK = """from ensemblegaze.report import mark

mark("{notebook}", "{answer}", globals())  # says whether your answer is right"""


def student_copy(source: Path) -> nbformat.NotebookNode:
    notebook = read(source)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            cell.source = _relinked(cell.source, source)
    for solution, check in exercises_of(notebook):
        names = answers(solution.source)
        solution.source = "\n".join(f"{name} = ...  # your answer" for name in names)
        solution.metadata.tags = ["exercise"]
        check.source = MARK.format(notebook=source.stem, answer=names[0])
    return notebook


def write(out: Path) -> tuple[list[Path], list[Path]]:
    """Write the student copies and the docs. Returns the files written, and those left alone."""
    written: list[Path] = []
    kept: list[Path] = []
    for source in _sources():
        path = out / _place(source)
        (written if write_new(path, _content(source)) else kept).append(path)
    return written, kept


def _sources() -> list[Path]:
    """The notebooks and the docs, and then whatever the pages among them link to."""
    sources = [*every_notebook(), *sorted(BUNDLED.glob("docs/*.md"))]
    for source in sources:
        links = LINK.finditer(read_text(source) if source.suffix == ".md" else "")
        linked = dict.fromkeys(_target(link, source) for link in links)
        sources += [path for path in linked if path and path not in sources]
    return sources


def _content(source: Path) -> bytes:
    if source.suffix == ".ipynb":
        return nbformat.writes(student_copy(source)).encode()
    if source.suffix == ".md":
        return _relinked(read_text(source), source).encode()
    return read_whole(source)


def _place(source: Path) -> Path:
    """Where a file lies in a workshop: the notebooks come to the top, and the rest stays."""
    return source.relative_to(NOTEBOOKS if source.is_relative_to(NOTEBOOKS) else BUNDLED)


def _target(link: re.Match[str], source: Path) -> Path | None:
    """The file that a link leads to, if it comes with the package."""
    path = Path(os.path.normpath(source.parent / unquote(link[2])))
    return path if path.is_file() and path.is_relative_to(BUNDLED) else None


def _relinked(text: str, source: Path) -> str:
    """Markdown whose links lead to the workshop's files. Any other link keeps only its words."""

    def moved(link: re.Match[str]) -> str:
        if not (target := _target(link, source)):
            return link[1]
        path = Path(os.path.relpath(_place(target), _place(source).parent))
        return f"[{link[1]}]({path.as_posix()}{link[3] or ''})"

    return LINK.sub(moved, text)
