import json
from dataclasses import asdict, fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemblegaze as eg


@pytest.fixture(scope="module")
def study():
    return eg.hmm.simulate_faces(4, 12)


@pytest.fixture(scope="module")
def saved(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "models.json"
    eg.hmm.save(eg.hmm.fit(study, restarts=2), path)
    return path


@pytest.mark.parametrize(
    "make",
    [
        lambda study: eg.hmm.fit(study, restarts=2, priors="learned"),
        lambda study: eg.hmm.fit(study, ["viewer", "correct"], features=["x", "y", "duration_ms"]),
        lambda study: eg.hmm.fit(study, None, regions=eg.hmm.HMM.build([[0, 0]], np.eye(2))),
        lambda study: eg.hmm.cocluster(study, 2, 2, recipe="paper").models,
    ],
)
def test_models_load_back_exactly(study, tmp_path, make):
    models = make(study)
    eg.hmm.save(models, tmp_path / "a.json")
    loaded = eg.hmm.load(tmp_path / "a.json")
    assert list(loaded) == list(models)
    for name in ("by", "settings", "recipe", "excluded"):
        assert getattr(loaded, name) == getattr(models, name)
    np.testing.assert_equal(*(each.priors and asdict(each.priors) for each in (loaded, models)))
    for key, model in models.items():
        for field in fields(model):
            np.testing.assert_equal(getattr(loaded[key], field.name), getattr(model, field.name))


def test_loaded_models_cluster_like_fresh_ones(study, saved):
    fresh, loaded = eg.hmm.fit(study, restarts=2), eg.hmm.load(saved, study)
    assert (
        eg.hmm.cluster(loaded, 2, restarts=2).objective
        == eg.hmm.cluster(fresh, 2, restarts=2).objective
    )
    with pytest.raises(eg.GazeError, match="give their study"):
        eg.hmm.cluster(eg.hmm.load(saved), 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-9], "line 1: the JSON is broken"),
        (lambda text: text[:-1] + ",}", "a comma after the last item"),
        (lambda text: "[]", "not a file of HMMs"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "has version 3"),
        (lambda text: text.replace('"startprob": [', '"startprob": [-'), "sum to 1"),
    ],
)
def test_a_bad_file_is_named(saved, tmp_path, change, message):
    (tmp_path / "bad.json").write_text(change(saved.read_text()))
    with pytest.raises(eg.GazeError, match=message):
        eg.hmm.load(tmp_path / "bad.json")


@given(st.data())
def test_a_missing_field_raises_our_error(saved, data):
    content = json.loads(saved.read_text())
    part = data.draw(
        st.sampled_from([content, content["models"][0], content["models"][1]["posterior"]])
    )
    del part[data.draw(st.sampled_from(sorted(part)))]
    (damaged := saved.with_name("damaged.json")).write_text(json.dumps(content))
    with pytest.raises(eg.GazeError):
        eg.hmm.load(damaged)


def test_paths_that_cannot_be_used(saved, tmp_path):
    with pytest.raises(eg.GazeError, match="cannot be read"):
        eg.hmm.load(tmp_path / "absent.json")
    with pytest.raises(eg.GazeError, match="cannot be written"):
        eg.hmm.save(eg.hmm.load(saved), tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data["models"][1].update(id=data["models"][0]["id"]), "2 models have the id"),
        (lambda data: data["models"][1].update(id=["v02", 1]), "does not fit the columns"),
        (lambda data: data.pop("settings"), "lacks the field 'settings'"),
        (lambda data: data["settings"].clear(), "settings lack length, priors"),
        (lambda data: data["settings"].pop("states"), "settings lack states"),
        (lambda data: data["settings"].update(states="many"), "states must be a whole number"),
        (lambda data: data["settings"].update(restarts=None), "restarts must be a whole number"),
    ],
)
def test_an_edited_file_is_refused_when_it_is_loaded(saved, tmp_path, change, message):
    change(content := json.loads(saved.read_text()))
    (tmp_path / "edited.json").write_text(json.dumps(content))
    with pytest.raises(eg.GazeError, match=f"edited.json is damaged.*{message}"):
        eg.hmm.load(tmp_path / "edited.json")


def test_a_tilde_is_the_home_folder(saved, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    eg.hmm.save(eg.hmm.load(saved), "~/models.json")
    assert len(eg.hmm.load("~/models.json")) == 4
    assert [path.name for path in tmp_path.iterdir()] == ["models.json"]
