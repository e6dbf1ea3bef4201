"""A run's pages, made from notebooks whose outputs are given."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import ensemblegaze as eg
from ensemblegaze.io.storage.result_tables import write_csv
from ensemblegaze.plots.publishing import publish
from ensemblegaze.report.batch.execute import Outcome
from ensemblegaze.report.notebook.shown import shown
from ensemblegaze.report.notebook_files import choose
from ensemblegaze.report.pages.narrative import narrative
from ensemblegaze.report.pages.summary import write_pages

RECORD = {"status": "finished", "time": "now", "settings": {"recipe": "robust", "seed": 0}}
WIDE = pd.DataFrame(
    100_000 + np.arange(4 * 36).reshape(4, 36),
    pd.MultiIndex.from_product([["left", "right"], ["a", "b"]], names=["side", "id"]),
    pd.MultiIndex.from_product([["early", "late"], [f"a_long_measure_{n}" for n in range(18)]]),
)


@pytest.fixture(scope="module")
def out(tmp_path_factory, demo):
    out = tmp_path_factory.mktemp("run")
    ids = [f"recording_of_the_participant_number_{n:03}_on_the_second_day" for n in range(60)]
    methods = ["k_means", "agglomerative", "spectral", "consensus"]
    labels = pd.DataFrame(np.random.default_rng(0).integers(2, size=(60, 4)), ids, methods)
    chart = eg.plots.alluvial.alluvial(labels, "How the viewers move between the methods' groups")
    drawn = publish(chart, out / "figures", "flow", "")
    outputs = [
        new_output("display_data", drawn, metadata={"figure": "flow"}),
        new_output("display_data", shown(WIDE, 20), metadata={"table": "wide"}),
    ]
    notebook = new_notebook(cells=[new_markdown_cell("# Flows"), new_code_cell(outputs=outputs)])
    rows = [(demo.name, "close"), (demo.name, "close"), ("emod", "close"), ("emod", "differs")]
    write_csv(out / "tables/scorecard.csv", pd.DataFrame(rows, columns=["dataset", "status"]))
    [source] = choose(["5"])
    write_pages(demo, [Outcome(source.stem, notebook, 0, None, source)], out, RECORD)
    return out


def test_the_course_has_pages_of_its_own_and_the_scorecard_counts_this_data_set(out):
    report = BeautifulSoup((out / "report.html").read_text("utf-8"), "html.parser")
    assert report.select(".plot") == []
    assert report.select_one("#notebook-pages + ul a")["href"] == "pages/05_consensus.html"
    assert report.select_one("#scorecard").text.split(":")[1].split() == ["2", "close."]


def test_a_chart_and_its_hover_labels_fit_a_phone(out, browser):
    assert browser.open(out / "pages/05_consensus.html", 390).overflow() == 0
    outside = """[...document.querySelectorAll("%s")].map((part) => part.getBoundingClientRect())
      .map((box) => box.left < 0 || box.right > 390)"""
    assert browser.js(outside % ".sankey-node, .annotation, .gtitle") == [False] * (8 + 4 + 1)
    for number in range(browser.js("document.querySelectorAll('.sankey-link').length")):
        ribbon = f"document.querySelectorAll('.sankey-link')[{number}]"
        for event in ("mouseover", "mousemove"):
            browser.js(f"{ribbon}.dispatchEvent(new MouseEvent('{event}'))")
        assert browser.js(outside % ".hovertext") == [False]


def test_every_column_of_a_wide_table_is_printed(out, browser):
    words = browser.open(out / "pages/05_consensus.html").printed_words()
    assert [words.count(str(value)) for value in WIDE.to_numpy().flat] == [1] * WIDE.size
    assert "consensus" in words  # the chart's last column


@pytest.mark.parametrize("drawn", [True, False])
def test_a_caption_goes_with_its_figure(drawn):
    figure = new_output("display_data", {"text/plain": ""}, metadata={"figure": "a"})
    cells = [
        new_markdown_cell("## Bars\n\nThe next figure has them."),
        new_code_cell("if wanted:\n    run.figure(...)", outputs=[figure] * drawn),
        new_markdown_cell("Taller is more.\n\nNow the next step."),
    ]
    first, _, last = (cell.source for cell in narrative(new_notebook(cells=cells)))
    assert first.split() == ("## Bars " + "The next figure has them." * drawn).split()
    assert last.split() == ("Taller is more. " * drawn + "Now the next step.").split()
