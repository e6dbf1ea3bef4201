"""Skips, mistakes and interrupts, in a real kernel whose cells are run in any order."""

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, output_from_msg

from ensemblegaze.report.pages.narrative import narrative

START = """
import ensemblegaze as eg
from ensemblegaze.report import start
dataset, recipe, seed, out = eg.simulate(4, 4), None, 0, None
run = start(globals())
"""
HEAD = "run.optional('Pass it.')\nrun.study.require(column, 'This')\nresult = [n for n in 'ab']"
FOLLOWER, NEXT_FOLLOWER = "parts = []\nparts += result", "print(len(parts))"


@pytest.fixture(scope="module")
def client():
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def cell(client):
    """Run code, and give its cell, with the outputs' `text` and whether Run All goes `on`."""

    def run(code):
        done = new_code_cell(code)

        def keep(message):
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                done.outputs.append(output_from_msg(message))

        reply = client.execute_interactive(code, output_hook=keep, timeout=120)
        texts = (
            o.get("text") or "\n".join(o.get("traceback", [])) or o.data.get("text/plain", "")
            for o in done.outputs
        )
        done.update(text="\n".join(texts).strip(), on=reply["content"]["status"] == "ok")
        return done

    run("%reset -f")
    assert run(START + "column = 'pupil'").on
    return run


def test_a_skip_says_why_once_and_takes_along_only_the_cells_that_need_it(cell):
    codes = ("n = 5", HEAD, FOLLOWER, "n + 1", NEXT_FOLLOWER)
    _, head, follower, own, last = done = [cell(code) for code in codes]
    assert all(one.on for one in done)
    assert head.text.startswith("Skipped: This needs the column 'pupil'")
    assert head.text.endswith("Pass it.")
    assert follower.text == "Skipped: it needs `result`, from a cell that was skipped."
    assert own.text == "6"
    assert "`parts`" in last.text


def test_reruns_show_no_result_of_an_earlier_study_and_recover(cell):
    for column, shown in [("x", "2"), ("pupil", "Skipped"), ("y", "2")]:
        cell(f"column = {column!r}")
        *_, last = (cell(code) for code in (HEAD, FOLLOWER, NEXT_FOLLOWER))
        assert last.text.startswith(shown)


def test_a_students_cell_keeps_the_variables_of_other_cells(cell):
    cell(HEAD)
    assert cell("column = result[0]").text.startswith("Skipped")
    assert cell("column").text == "'pupil'"


def test_a_condition_skips_the_rest_of_the_cell(cell):
    assert cell("run.skip_unless([1], 'No.')\n'ran'").text == "'ran'"
    skipped = cell("run.skip_unless([], 'It is <b>empty</b>.')\n1 / 0")
    assert (skipped.on, skipped.text) == (True, "Skipped: It is <b>empty</b>.")
    assert "&lt;b&gt;" in skipped.outputs[0].data["text/html"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("run.optional()\n1 / 0", "ZeroDivisionError"),
        ("run.optional()\nint('x')", "ValueError"),
        ("run.optional()\nreslut", "NameError"),
        ("eval('result', {})", "NameError"),  # as a slip inside a library would be
        ("def f():\n    result += 1\nf()", "UnboundLocalError"),
        ("1 +", "SyntaxError"),
    ],
)
def test_a_real_bug_stops_the_run_with_its_traceback(cell, code, error):
    cell(HEAD)
    failed = cell(code)
    assert (failed.on, [output.ename for output in failed.outputs]) == (False, [error])
    assert "Cell" in failed.text


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (
            "seed = -1\nstart(globals())",
            "Error: seed must be a whole number of at least 0, not -1.",
        ),
        ("run.study.require(column, 'This')", "Error: This needs the column 'pupil'"),
        ("run.optional()\nimport signal\nsignal.raise_signal(signal.SIGINT)", "Interrupted."),
    ],
)
def test_a_mistake_or_an_interrupt_stops_the_run_with_one_line(cell, code, line):
    cell("run.optional()")  # it ends with its cell
    failed = cell(code)
    assert (failed.on, failed.text.count("\n")) == (False, 0)
    assert failed.text.startswith(line)


def test_a_report_keeps_only_the_heading_and_the_reason_of_what_was_skipped(cell):
    cells = [
        new_markdown_cell("## First\n\nAn opening."),
        cell(HEAD),
        new_markdown_cell("A caption.\n\nAnd more."),
        cell(FOLLOWER),
        new_markdown_cell("Another caption.\n\n## Second\n\nIt builds on the first."),
        cell(NEXT_FOLLOWER),
        new_markdown_cell("## Third\n\nIt stands alone."),
        cell("1 + 1"),
        new_markdown_cell("That was two."),
    ]
    notebook = new_notebook()
    notebook.cells = cells
    told = [one.source for one in narrative(notebook)]
    assert told == ["## First", HEAD, "## Third\n\nIt stands alone.", "1 + 1", "That was two."]
