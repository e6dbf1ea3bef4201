"""The notebooks on simulated data, which needs no download; and the committed copies' form."""

import json
import re
import tomllib

import nbformat
import pytest

import ensemblegaze as eg
from ensemblegaze.folders import BUNDLED
from ensemblegaze.report.batch.execute import Job, execute
from ensemblegaze.report.notebook.exercises import RIGHT, UNANSWERED, WRONG
from ensemblegaze.report.notebook.parameters import answers
from ensemblegaze.report.notebook_files import (
    choose,
    every_notebook,
    exercises_of,
    has_findings,
    outputs,
    read,
    tagged,
)
from ensemblegaze.report.pages.workshop import student_copy
from tools.expected_tables import EXPECTED, SIMULATED, differences
from tools.upkeep import NOTEBOOK_BYTES

RUNS = {
    f"{dataset}/{path.stem}": (dataset, path)
    for dataset, wishes in SIMULATED.items()
    for path in choose(wishes)
}
OTHER_WAYS = tomllib.loads((BUNDLED / "tests/other_solutions.toml").read_text("utf-8"))


def attempts(path):
    """The solution of each exercise, and the other natural ways, each with the student's check."""
    marks = (cell.source for cell in student_copy(path).cells if "\nmark(" in cell.source)
    for (solution, _), mark in zip(exercises_of(read(path)), marks, strict=True):
        [name] = answers(solution.source)
        for way in [solution.source, *OTHER_WAYS[path.stem][name]]:
            *steps, last = way.strip().split("\n")
            code = way if way == solution.source else "\n".join([*steps, f"{name} = {last}"])
            yield nbformat.v4.new_code_cell(f"{code}\n{mark}")


def printed(notebook, stream):
    return "".join(output.text for output in outputs(notebook) if output.get("name") == stream)


@pytest.mark.parametrize("name", RUNS)
def test_the_student_copy_regenerates_its_tables_and_the_solutions_are_right(name, tmp_path):
    dataset, path = RUNS[name]
    notebook, solved = student_copy(path), list(attempts(path))
    notebook.cells += solved
    nbformat.write(notebook, source := tmp_path / path.name)
    parameters = {"dataset": dataset, "out": str(tmp_path)}
    (outcome,) = execute([Job(source, tmp_path / "done.ipynb", parameters)])

    assert outcome.error is None
    assert printed(outcome.notebook, "stderr") == ""
    lines = printed(outcome.notebook, "stdout").splitlines()
    marks = [line for line in lines if line.startswith((UNANSWERED, RIGHT, WRONG))]
    count = len(exercises_of(read(path)))
    assert count >= 2 or has_findings(notebook)
    assert marks == [UNANSWERED] * count + [RIGHT] * len(solved)
    assert list(differences(tmp_path / "tables", EXPECTED / name)) == [], "Meant? make refresh"


@pytest.mark.parametrize("path", choose(["2", "4", "6", "8"]), ids=lambda path: path.stem)
def test_a_notebook_runs_through_on_positions_alone(path, tmp_path):
    """Those with the most to skip, on a study with no images, boxes, size or times."""
    eg.simulate(3, 4).fixations[["viewer", "stimulus", "x", "y"]].to_csv(data := tmp_path / "a.csv")
    (outcome,) = execute([Job(path, tmp_path / "done.ipynb", {"dataset": str(data)})])
    assert outcome.error is None
    assert any("skipped" in output.get("metadata", {}) for output in outputs(outcome.notebook))
    assert WRONG not in printed(outcome.notebook, "stdout")


@pytest.mark.parametrize("path", every_notebook(), ids=lambda path: path.stem)
def test_the_committed_copy_is_executed_small_and_of_no_machine(path):
    notebook = read(path)
    code = [c for c in notebook.cells if c.cell_type == "code" and not tagged(c, "explorer")]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1)), "make refresh"
    assert sum(tagged(cell, "parameters") for cell in code) == 1
    assert path.stat().st_size <= NOTEBOOK_BYTES
    assert printed(notebook, "stderr") == ""
    for output in outputs(notebook):
        if "figure" in output.get("metadata", {}):
            assert output.data.pop("image/png"), "GitHub shows only a PNG"
        text = json.dumps(output.get("text") or output.data.get("text/plain"))
        assert not re.search(r"(?<![\w.:/])/\w+/\w+/|[A-Z]:\\\\|at 0x", text)
