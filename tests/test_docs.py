"""The examples in the README and the docs run, and their links lead somewhere."""

import re
from urllib.parse import unquote

import pytest

from ensemblegaze.report.notebook_files import every_notebook, read
from tools.doc_examples import PAGES, ROOT, examples, run_examples

LINKING = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "figures" / "README.md", *every_notebook()]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    if page.suffix == ".ipynb":
        text = "\n".join(cell.source for cell in read(page).cells if cell.cell_type == "markdown")
    else:
        text = page.read_text("utf-8")
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def anchors(page):
    """Of its headings, by GitHub's rule."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def dead_links(page):
    dead = []
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor.lower() not in anchors(target)):
            dead.append(link)
    return dead


@each([page for page in PAGES if examples(page)])
def test_examples_run_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ENSEMBLEGAZE_DATA", raising=False)
    assert len(list(run_examples(page))) == page.read_text("utf-8").count("```python\n")


@each(LINKING)
def test_links_lead_to_files_and_headings(page):
    assert dead_links(page) == []


def test_a_dead_link_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("## Why `k`?\n[a](#why-k) [b](a.md#why) [`c`](b.md) `[d](d.md)`")
    assert dead_links(page) == ["a.md#why", "b.md"]


def test_messages_and_docstrings_name_pages_that_exist():
    sources = [*ROOT.glob("ensemblegaze/**/*.py"), *ROOT.glob("ensemblegaze/**/*.toml")]
    texts = " ".join(path.read_text("utf-8") for path in [*sources, *every_notebook()])
    named = set(re.findall(r"docs/[\w-]+\.md", texts))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
