"""Which notebooks there are, and what their cells hold."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..errors import GazeError
from ..folders import BUNDLED
from ..io.storage.files import read_text
from .notebook.parameters import accepted

NOTEBOOKS = BUNDLED / "notebooks"


def every_notebook() -> list[Path]:
    return sorted(NOTEBOOKS.glob("*.ipynb")) + sorted(NOTEBOOKS.glob("further/*.ipynb"))


def choose(wishes: Iterable[str]) -> list[Path]:
    """Notebooks by number (``5``, ``1-8``), name, ``further``, ``all``, or a file of one's own."""
    ours, chosen = every_notebook(), []
    for wish in wishes:
        if span := re.fullmatch(r"(\d{1,2})(?:-(\d{1,2}))?", wish):
            numbers = [f"{n:02}_" for n in range(int(span[1]), int(span[2] or span[1]) + 1)]
            found = [path for path in ours if path.name[:3] in numbers]
        elif wish.endswith(".ipynb") and Path(wish).is_file():
            found = [Path(wish)]
        else:
            name = Path(wish).stem
            found = [
                path for path in ours if wish == "all" or name in (path.stem, path.parent.name)
            ]
        if not found:
            names = ", ".join(path.stem for path in ours)
            raise GazeError(f"There is no notebook {wish!r}. The notebooks are {names}.")
        chosen += found
    chosen = list(dict.fromkeys(chosen))
    if len({path.stem for path in chosen}) < len(chosen):
        raise GazeError("Two of the notebooks have the same file name.")
    return chosen


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(read_text(path), 4)
    except (ValueError, nbformat.ValidationError) as error:
        raise GazeError(f"{path} is not a notebook.") from error


def tagged(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def declared(notebook: NotebookNode) -> list[str]:
    """A notebook's parameters."""
    cells = [cell for cell in notebook.cells if tagged(cell, "parameters")]
    return [name for cell in cells for name in accepted(cell.source)]


def has_findings(notebook: NotebookNode) -> bool:
    """Whether it is ``your_study``, or a copy of it, which opens a report."""
    return any(tagged(cell, "findings") for cell in notebook.cells)


def exercises_of(notebook: NotebookNode) -> list[tuple[NotebookNode, NotebookNode]]:
    """Each solution's cell, and the cell below it that checks the answer."""
    return [pair for pair in pairwise(notebook.cells) if tagged(pair[0], "solution")]


def outputs(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (output for cell in notebook.cells for output in cell.get("outputs", []))


def title(markdown: str, otherwise: str) -> str:
    heading = re.search(r"^# +(.+)", markdown, re.MULTILINE)
    return heading[1] if heading else otherwise


def notebook_title(notebook: NotebookNode, otherwise: str) -> str:
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return title("\n".join(prose), otherwise)
