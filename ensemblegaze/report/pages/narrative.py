"""Which of an executed notebook's cells a report shows."""

import re
from collections.abc import Iterator
from itertools import filterfalse, zip_longest

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ..notebook.stops import FOLLOWS
from ..notebook_files import tagged

CLASSROOM = re.compile(r"## (Explore|Exercises?)\s*$", re.MULTILINE)
FIRST_PARAGRAPH = re.compile(r"(?ms)\A.*?(?=^#|\n\n|\Z)")
# A paragraph that speaks of what the next cell shows.
ANNOUNCEMENT = re.compile(r"(?i)\bthe (next figure|chart)\b|\Athe table\b")
NOT_REPORTED = ("parameters", "injected-parameters", "explorer", "guide")


def narrative(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """The cells without the parameters, the classroom, and the prose of what was skipped."""
    for section in _sections(notebook):
        if not CLASSROOM.match(section[0].source):
            yield from _told(section)


def _sections(notebook: NotebookNode) -> list[list[NotebookNode]]:
    """The cells under each second-level heading. A cell of prose is cut where one begins."""
    sections: list[list[NotebookNode]] = []
    for cell in notebook.cells:
        parts = [cell]
        if cell.cell_type == "markdown":
            texts = filter(str.strip, re.split(r"(?m)^(?=## )", cell.source.strip()))
            parts = [new_markdown_cell(text, metadata=cell.metadata) for text in texts]
        for part in parts:
            if not sections or (part.cell_type == "markdown" and part.source.startswith("## ")):
                sections.append([])
            sections[-1].append(part)
    return sections


def _told(section: list[NotebookNode]) -> Iterator[NotebookNode]:
    """Of what was skipped, only the heading and the reason stay."""
    code = [cell for cell in section if cell.cell_type == "code"]
    if code and all(map(_only_follows, code)):
        return
    for above, cell, below in zip([None, *section], section, [*section[1:], None], strict=False):
        if tagged(cell, *NOT_REPORTED) or _only_follows(cell):
            continue
        if cell.cell_type != "markdown":
            yield cell
        elif (prose := _still_true(cell.source, above, below)).strip():
            yield new_markdown_cell(prose)


def _still_true(prose: str, above: NotebookNode | None, below: NotebookNode | None) -> str:
    """Prose, less what it says of the cells around it that showed nothing."""
    around = [cell for cell in (above, below) if cell]
    if around and all(_shown(cell, "skipped") for cell in around):
        return "".join(re.findall(r"\A##? .*", prose))
    if above and _showed_nothing(above):
        prose = FIRST_PARAGRAPH.sub("", prose, 1)
    if below and _showed_nothing(below):
        prose = "\n\n".join(filterfalse(ANNOUNCEMENT.search, prose.split("\n\n")))
    return prose


def key_figures(notebook: NotebookNode) -> Iterator[list[NotebookNode]]:
    """Each key cell's figures, with the prose below them that says how to read them."""
    for cell, below in zip_longest(notebook.cells, notebook.cells[1:]):
        if tagged(cell, "key-figure") and (figures := _shown(cell, "figure")):
            prose = below.source.strip() if below and below.cell_type == "markdown" else ""
            yield [
                new_code_cell(outputs=figures),
                new_markdown_cell(FIRST_PARAGRAPH.findall(prose)[0]),
            ]


def _only_follows(cell: NotebookNode) -> bool:
    """Whether all that a cell says is that it needs one that was skipped."""
    kinds = [output.get("metadata", {}).get("skipped") for output in cell.get("outputs", [])]
    return kinds == [FOLLOWS]


def _showed_nothing(cell: NotebookNode) -> bool:
    """Whether a cell is there to show a figure, or else a table, and showed none."""
    kinds = [kind for kind in ("figure", "table") if f"run.{kind}(" in cell.source]
    return cell.cell_type == "code" and bool(kinds) and not _shown(cell, kinds[0])


def _shown(cell: NotebookNode, kind: str) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if kind in output.get("metadata", {})]
