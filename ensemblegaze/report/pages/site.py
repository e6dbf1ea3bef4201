"""The README, the docs and the executed notebooks as a linked site that works offline."""

import re
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from ...errors import GazeError
from ...folders import BUNDLED
from ...io.storage.files import read_text, read_whole, write_whole
from ...plots.publishing import plotly_script
from .. import notebook_files
from . import render

MARK = ".ensemblegaze-site"


def build(out: Path, root: Path = BUNDLED) -> Path:
    """Write the site, and return its first page."""
    if out.is_dir() and any(out.iterdir()) and not (out / MARK).exists():
        raise GazeError(f"{out} holds other files. Name a new or empty folder for the site.")
    root = root.resolve()
    parts = {
        "": [root / "README.md"],
        "Notebooks": sorted(root.glob("notebooks/*.ipynb")),
        "Further": sorted(root.glob("notebooks/further/*.ipynb")),
        "Docs": _docs(root),
        "More": [*root.glob("figures/README.md"), *root.glob("CHANGELOG.md")],
    }
    titles = {source: _title(source) for sources in parts.values() for source in sources}
    addresses = {source: source.relative_to(root).with_suffix(".html") for source in titles}
    addresses[root / "README.md"] = Path("index.html")
    contents = {
        heading: [(addresses[source].as_posix(), titles[source]) for source in sources]
        for heading, sources in parts.items()
        if sources
    }

    def link(source: Path, up: str, url: str) -> str | None:
        path, mark, anchor = url.partition("#")
        target = (source.parent / unquote(path)).resolve() if path else source
        if target in addresses:
            return f"{up}{addresses[target].as_posix()}{mark}{anchor.lower()}"
        if not target.is_file() or not target.is_relative_to(root):
            return None
        write_whole(out / target.relative_to(root), read_whole(target))
        return f"{up}{target.relative_to(root).as_posix()}"

    write_whole(out / MARK, b"")
    write_whole(out / "plotly.min.js", plotly_script().encode())
    for source, address in addresses.items():
        up = "../" * (len(address.parts) - 1)
        if source.suffix == ".md":
            html = render.markdown(read_text(source), partial(link, source, up))
        else:
            html = render.cells(notebook_files.read(source).cells, partial(link, source, up))
        place = {"contents": contents, "root": up, "here": address.as_posix()}
        page = render.page(
            "site.html", title=titles[source], html=html, plotly=render.has_plot(html), **place
        )
        write_whole(out / address, page.encode())
    return out / "index.html"


def _docs(root: Path) -> list[Path]:
    """In the order of the README's table of them. Other pages follow the one that they extend."""
    table = read_text(root / "README.md").rpartition("\n## Docs\n")[2]
    order = re.findall(r"\(docs/([\w-]+)\.md", table)

    def place(page: Path) -> tuple[int, str]:
        found = (at for at, name in enumerate(order) if f"{page.stem}-".startswith(f"{name}-"))
        return next(found, len(order)), page.stem

    return sorted(root.glob("docs/*.md"), key=place)


def _title(source: Path) -> str:
    if source.suffix == ".md":
        return notebook_files.title(read_text(source), source.stem)
    return notebook_files.notebook_title(notebook_files.read(source), source.stem)
