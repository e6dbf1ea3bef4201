import re
from urllib.parse import unquote

import mistune
import nbformat
import pytest
from bs4 import BeautifulSoup

from ensemblegaze.cli import main
from ensemblegaze.report.notebook_files import every_notebook
from ensemblegaze.report.pages.workshop import student_copy, write


@pytest.mark.parametrize(
    ("solution", "blank"),
    [
        ("step = 2\nanswer = (\n    step + 2\n)", "answer = ...  # your answer"),
        ("a, b = [n for n in (1, 2)]", "a = ...  # your answer\nb = ...  # your answer"),
    ],
)
def test_a_solution_becomes_a_blank(solution, blank, tmp_path, write_notebook):
    cells = (solution, "solution"), "check(answer, 4, 'A hint.')"
    copy = student_copy(write_notebook(tmp_path / "n.ipynb", *cells))
    assert copy.cells[-2].source == blank
    assert copy.cells[-1].source.count(f'mark("n", "{blank.split()[0]}", globals())') == 1


def test_no_student_copy_shows_a_check_or_how_many_groups_the_mystery_has():
    code = "\n".join(c.source for path in every_notebook() for c in student_copy(path).cells)
    assert not re.search(r"(?m)^check\(|mystery = .*viewer_groups=\d", code)


def test_every_link_and_picture_of_a_workshop_leads_to_its_file(tmp_path):
    write(tmp_path)
    pages = {path: path.read_text("utf-8") for path in tmp_path.rglob("*.md")}
    for path in tmp_path.rglob("*.ipynb"):
        cells = nbformat.read(path, 4).cells
        pages[path] = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    targets = {
        (path, unquote(url).partition("#")[0])
        for path, text in pages.items()
        for tag in BeautifulSoup(mistune.html(text), "html.parser").select("[href], [src]")
        if not re.match(r"[a-z]+:|#", url := tag.get("href") or tag["src"])
    }
    files = {file.resolve() for file in tmp_path.rglob("*") if file.is_file()}
    assert [(p.name, to) for p, to in targets if (p.parent / to).resolve() not in files] == []
    assert (tmp_path / "docs/workshop.md", "../01_ingest.ipynb") in targets
    assert (tmp_path / "01_ingest.ipynb", "docs/your-own-data.md") in targets


def test_a_students_work_is_never_overwritten(tmp_path, capsys):
    assert main(["workshop", str(tmp_path)]) == 0
    first, second, *others = sorted(tmp_path.rglob("*.ipynb"))
    assert len(others) + 2 == len(every_notebook())
    assert not any(cell.get("outputs") for cell in nbformat.read(first, 4).cells)
    first.write_text("my work")
    second.unlink()
    assert main(["workshop", str(tmp_path)]) == 0
    assert first.read_text() == "my work"
    assert second.exists()
    assert "Wrote 1 file" in capsys.readouterr().out
