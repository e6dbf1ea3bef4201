import json
import re
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import Image

import ensemblegaze as eg
from ensemblegaze.plots import publishing as figures
from ensemblegaze.report import Run, start
from ensemblegaze.report.notebook import run as notebook

DEFAULTS = {"dataset": "demo", "recipe": None, "seed": 0, "out": None}
TABLE = pd.DataFrame({"value": [1 / 3, 2.0]}, pd.Index(["<b>x</b>", "$a$"], name="viewer"))


@pytest.fixture(autouse=True)
def outputs(monkeypatch):
    shown = []
    monkeypatch.setattr(notebook, "display", lambda bundle, **_: shown.append(bundle))
    with plt.rc_context(), pd.option_context("display.float_format", None):
        yield shown


@pytest.fixture
def run(demo, tmp_path):
    return Run(demo, "robust", 0, tmp_path)


def test_without_the_real_data_the_default_is_simulated(monkeypatch, outputs):
    monkeypatch.setattr(notebook, "locate", lambda name: None)
    run = start(DEFAULTS | {"dataset": None})
    assert (run.study.simulated, run.recipe, run.out) == (True, "robust", None)
    assert "simulated" in outputs[0]["text/plain"]


@pytest.mark.parametrize(("name", "value"), [("recipe", "best"), ("seed", "x"), ("seed", -1)])
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(eg.GazeError, match=name):
        start(DEFAULTS | {name: value})


def test_an_injected_parameter_must_be_declared():
    declared = "dataset = None\nseed = 0  # a = b"
    start(DEFAULTS | {"In": ["", declared, "# Parameters\nseed = 1\n"]})
    with pytest.raises(eg.GazeError, match=r"'sede'.*dataset, .*seed"):
        start(DEFAULTS | {"In": ["", declared, "# Parameters\nsede = 1\n"]})


def test_prose_and_tables_keep_markup_as_text(run, outputs):
    run.say("<b>x</b> won")
    run.table("t", TABLE, rows=1)
    said, table = (output["text/html"] for output in outputs)
    assert "&lt;b&gt;x&lt;/b&gt; won" in said
    assert all(part in table for part in ("&lt;b&gt;x", ">0.3333<", "first 1 of 2 rows"))


def test_a_name_cannot_leave_the_folder(run, tmp_path):
    run.save("../a", TABLE)
    assert [path.parent for path in tmp_path.rglob("*.csv")] == [tmp_path / "tables"]


def test_json_takes_numpy_values(run, tmp_path):
    run.save_json("objects", {"李": np.arange(2), "n": np.int64(3)})
    assert json.loads((tmp_path / "tables/objects.json").read_bytes()) == {"李": [0, 1], "n": 3}


def test_a_figure_is_saved_for_print_and_marked_simulated(run, tmp_path, outputs):
    figure, ax = plt.subplots(layout="constrained")
    ax.plot([1, 2])
    run.figure("f", ax, TABLE)
    assert [text.get_text() for text in figure.texts] == [figures.SIMULATED]
    with Image.open(tmp_path / "figures/f.png") as png:
        assert np.asarray(png.convert("L"))[-10:].min() == 255  # the mark is not cut off
        assert round(png.info["dpi"][0]) == 300
    assert (tmp_path / "figures/f.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "tables/f.csv").exists()
    assert "image/png" in outputs[0]
    assert not plt.get_fignums()


def test_a_plotly_figure_is_saved_with_its_script(run, tmp_path, outputs):
    figure = go.Figure(go.Bar(y=[1, 2]))
    run.figure("p", figure, TABLE)
    assert 'src="plotly.min.js"' in (tmp_path / "figures/p.html").read_text()
    assert (tmp_path / "figures/plotly.min.js").exists()
    assert outputs[0][figures.PLOTLY]["layout"]["annotations"][0]["text"] == figures.SIMULATED
    assert outputs[0][figures.PLOTLY]["config"]["showSendToCloud"] is False
    assert not figure.layout.annotations


def test_a_step_that_cannot_apply_says_why(run, outputs):
    assert not run.has("Pupil size", "pupil")
    assert run.axes(least=10**6) == []
    assert "Pupil size needs the column 'pupil'" in outputs[0]["text/plain"]
    assert len(outputs) == 3


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert start(DEFAULTS | {"out": "~/x"}).out == tmp_path / "x"


CELL = "dataset = None\nrecipe = None\nseed = 0\nout = None\n"


@pytest.mark.parametrize(
    ("cells", "width"),
    [
        ([CELL, '# Parameters\nsize = "900x700"\n'], 900),
        ([CELL + 'size = "900x700"'], 900),
        ([CELL, 'size = "900x700"'], 900),
        ([CELL + 'size = "900x700"', CELL], 640),
    ],
)
def test_a_reading_option_needs_no_line_and_lapses_with_its_line(cells, width):
    run = start(DEFAULTS | {"In": cells, "size": "900x700"})
    assert set(run.study.stimuli["width"]) == {width}


@pytest.mark.parametrize(
    ("name", "meant"),
    [("duration", "durations"), ("Where", "where"), ("timeunit", "time_unit"), ("faces", None)],
)
def test_a_misspelt_reading_option_is_not_passed_over_in_silence(name, meant, outputs):
    start(DEFAULTS | {"In": [f"{CELL}{name} = 1\nsize = None"]})
    doubts = [o["text/plain"] for o in outputs if "Did you mean" in o["text/plain"]]
    assert [re.findall(r"`(\w+)`", doubt) for doubt in doubts] == [[name, meant]] * bool(meant)


def test_each_leaves_out_what_the_study_does_not_allow(run, outputs):
    found = run.each(lambda name: run.study.require(name, "This") or name, ["x", "pupil", "y"])
    assert found == {"x": "x", "y": "y"}
    assert ["pupil" in output["text/plain"] for output in outputs] == [True]


def test_an_error_says_what_to_add_to_the_notebook():
    table = pd.DataFrame({"viewer": "a", "x": [100], "y": 100, "duration": 250})
    with pytest.raises(eg.GazeError, match='time_unit = "ms" in the parameters cell'):
        start(DEFAULTS | {"dataset": table})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"dataset": "dmeo"}, r"Looked in .*Did you mean 'demo'\? Edit the parameter `dataset`\."),
        ({"dataset": "notes.cvs"}, r"Did you mean 'notes\.csv'\?"),
        ({"size": "big", "where": "x > 0"}, r"not 'big'\. Edit the parameter `size`\.$"),
        ({"images": "pictures"}, r"Looked in .*Edit the parameter `images`\.$"),
        ({"attributes": "ages.csv"}, r"Looked in .*`attributes`\.$"),
        ({"out": False}, r"name of a folder.*`out`\.$"),
        ({"out": "notes.csv"}, r"cannot be made.*`out`\.$"),
    ],
)
def test_a_mistake_names_the_parameter_to_edit(given, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.csv").touch()
    with pytest.raises(eg.GazeError, match=message):
        start(DEFAULTS | given)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "message"),
    [
        ("stimulus", "s01", "S01.png", "Did you mean 's01'"),
        ("stimulus", "s01", 7.5, "It has s01, s02, s03 and"),
        ("by", "viewer_group, mean x", "Viewer group", "Did you mean 'viewer_group'"),
        ("k_viewers", np.int64(30), 31, "only 30"),
        ("k", [2, 3], [2, "3"], "whole number"),
        ("shuffles", 100, 0, "whole number"),
        ("faces", True, "yes", "one of"),
    ],
)
def test_a_notebooks_own_parameters_are_checked(run, name, right, wrong, message):
    for value in (right, None):
        run.check_parameters(**{name: value})
    with pytest.raises(eg.GazeError, match=rf"{message}.* Edit the parameter `{name}`"):
        run.check_parameters(**{name: wrong})


def test_a_wrong_id_or_column_suggests_the_nearest(demo):
    for call, nearest in [
        (lambda: eg.plots.gaze.scanpath(demo, "s01", "V01"), "v01"),
        (lambda: eg.plots.gaze.heat_map(demo, "s01 "), "s01"),
        (lambda: eg.images.histograms(demo, "s01.png"), "s01"),
        (lambda: eg.verdict(demo, split="stimulus-group"), "stimulus_group"),
        (lambda: demo.require("viewergroup", "This"), "viewer_group"),
    ]:
        with pytest.raises(eg.GazeError, match=f"Did you mean '{nearest}'"):
            call()


@pytest.mark.parametrize("passed", [False, True])
def test_saving_says_where_unless_the_whole_path_was_passed_in(passed, tmp_path, outputs):
    run = start(DEFAULTS | {"out": tmp_path, "In": ["# Parameters\nout = ''"] * passed})
    run.table("t", TABLE)
    run.save_json("j", {})
    run.figure("f", plt.gca(), TABLE)
    run.figure("p", go.Figure(), TABLE)
    notes = [o["text/html"] for o in outputs if str(tmp_path) in str(o)]
    named = [file for note in notes for file in re.findall(r"(?:tables|figures)/\w\.\w+", note)]
    assert len(named) == (0 if passed else 6)
    assert all((tmp_path / file).is_file() for file in named)


def test_the_units_are_those_of_the_features(demo):
    published = replace(demo, paper={"time_unit_ms": 1000})
    for study, unit, typical in [(demo, "ms", 300), (published, "seconds", 0.3)]:
        assert f"are in {unit}," in Run(study, "paper", 0, None).units
        means = eg.feature_matrix(study, "viewers", "paper")["duration_mean"]
        assert means.median() == pytest.approx(typical, rel=0.5)
    assert "logs of ms" in Run(published, "robust", 0, None).units


@pytest.mark.parametrize("before", [plt.get_fignums, plt.gcf])  # the second opens a blank figure
def test_savefig_after_a_figure_writes_that_figure_and_says_where(before, tmp_path, capsys):
    run = start(DEFAULTS)
    plt.imshow([[[255, 0, 0]]])
    run.figure("f", plt.gca(), TABLE)
    before()
    plt.savefig(tmp_path / "mine")
    with Image.open(tmp_path / "mine.png") as png:
        assert png.getpixel((png.width // 2, png.height // 2))[:3] == (255, 0, 0)
    assert capsys.readouterr().out == f"Saved {tmp_path / 'mine.png'}\n"
    run.figure("p", go.Figure(), TABLE)
    with pytest.raises(eg.GazeError, match="camera button"):
        plt.savefig(tmp_path / "older.png")


def test_savefig_names_a_missing_folder_and_empty_axes(tmp_path, capsys):
    start(DEFAULTS)
    plt.close("all")
    plt.title("Too late")
    with pytest.raises(eg.GazeError, match=r"no folder .*nowhere"):
        plt.savefig(tmp_path / "nowhere/late.png")
    plt.savefig(tmp_path / "late.png")
    plt.close()
    assert "axes are empty" in capsys.readouterr().out
