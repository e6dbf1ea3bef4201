from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup

import ensemblegaze as eg
from ensemblegaze.plots.publishing import PLOTLY
from ensemblegaze.report.pages.site import build


def pages(site):
    return {p: BeautifulSoup(p.read_text("utf-8"), "html.parser") for p in site.rglob("*.html")}


def broken(site):
    """What pages load from the network, and links and anchors that lead nowhere."""
    soups = {path.resolve(): soup for path, soup in pages(site).items()}
    for path, soup in soups.items():
        for tag in soup.select("[href], [src]"):
            url = tag.get("src") or tag["href"]
            if url.startswith("data:") or (tag.name == "a" and url.startswith("http")):
                continue
            file, _, anchor = unquote(url).partition("#")
            target = (path.parent / file).resolve() if file else path
            if not target.is_file() or (anchor and not soups[target].find(id=anchor)):
                yield f"{path.name}: {url}"


def test_pages_are_linked_and_carry_their_formulas_and_plots(tmp_path, write_notebook):
    (root := tmp_path / "project").mkdir()
    (root / "docs").mkdir()
    (root / "picture.png").write_bytes(b"png")
    (root / "README.md").write_text("# Home\n![x](picture.png) [a](docs/a.md#why-k--2)")
    (root / "docs/a.md").write_text("# A\n## Why `k` = 2?\n[n](../notebooks/further/n.ipynb)")
    prose = ("$$\\sum_i x_i < 1$$ $\\nonsense$ [a](../../docs/a.md)", "markdown")
    path = write_notebook(root / "notebooks/further/n.ipynb", prose, ("slide()", "explorer"), "x")
    notebook = nbformat.read(path, 4)
    plot = {PLOTLY: {"data": [], "layout": {}}, "image/png": ""}
    notebook.cells[-1].outputs = [nbformat.v4.new_output("display_data", plot)]
    nbformat.write(notebook, path)

    site = build(tmp_path / "site", root).parent
    assert list(broken(site)) == []
    assert len(pages(site)[site / "index.html"].select("main a, main img")) == 2
    page = pages(site)[site / "notebooks/further/n.html"]
    assert page.select_one("math[display=block]").text == "∑ixi<1"
    assert page.select_one(".plot")
    assert page.select_one(".math-core-error")
    assert page.select_one("script[src]")["src"] == "../../plotly.min.js"
    assert "Run the notebook in JupyterLab" in page.main.text
    build(site, root)  # its own folder may be written again
    with pytest.raises(eg.GazeError, match="holds other files"):
        build(root, root)


def test_the_menu_follows_the_readmes_table_of_docs(tmp_path):
    (docs := tmp_path / "project/docs").mkdir(parents=True)
    for name in ("api", "api-plots", "apart", "start", "zoo"):
        (docs / f"{name}.md").write_text(f"# {name}")
    table = "[s](docs/start.md) [a](docs/api.md) [z](docs/zoo.md)"
    (docs.parent / "README.md").write_text(f"# Home\n[z](docs/zoo.md)\n## Docs\n{table}")
    index = build(tmp_path / "site", docs.parent)
    menu = [link.text for link in pages(index.parent)[index].select("nav a")]
    assert menu == ["Home", "start", "api", "api-plots", "zoo", "apart"]


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("site")).parent


def test_our_own_site_is_whole(own_site):
    site, soups = own_site, pages(own_site)
    assert list(broken(site)) == []
    assert list(site.rglob("*.md")) == []
    assert {site / "CHANGELOG.html", site / "figures/README.html"} <= set(soups)
    assert any(soup.math for soup in soups.values())
    assert [tag for soup in soups.values() for tag in soup.select(".math-core-error")] == []


def test_our_own_site_fits_a_phone(own_site, browser):
    pages = sorted(own_site.rglob("*.html"))
    assert [page.name for page in pages if browser.open(page, 390).overflow()] == []
