"""An ordinary fault of recording is left out or named, and never passes for a finding."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.simulators.faults import FAULTS, with_fault
from ensemblegaze.simulators.populations import study_of
from ensemblegaze.simulators.strategies import planted

CERTAIN = {
    "a tenth at (0, 0)": "Positions that stand for lost gaze",
    "a tenth at (−32768, −32768)": "Positions that stand for lost gaze",
    "a tenth last 9999 ms": "Impossible durations",
    "a tenth last −1 ms": "Impossible durations",
    "rows appear twice": "Repeated rows",
}


def first_two_sentences(verdict):
    return ". ".join(verdict.text.split(". ")[:2])


def with_rows_at(study, rows, x, y):
    table = study.fixations.copy()
    table.loc[rows, ["x", "y"]] = x, y
    return replace(study, fixations=table)


def with_copy_of_a_viewer(study, change):
    extra = change(study.fixations.query("viewer == 'v01'")).assign(viewer="extra")
    return replace(study, fixations=pd.concat([study.fixations, extra], ignore_index=True))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_continuum_is_never_groups_without_an_artefact(fault):
    for seed in range(3):
        study = eg.simulate(viewer_groups=1, seed=seed)
        verdict = eg.verdict(with_fault(study, fault, study.viewers[::3], seed), splits=2)
        if verdict.kind == "groups":
            assert verdict.artefacts
            assert "data quality" in first_two_sentences(verdict)


@pytest.mark.parametrize(("fault", "check"), CERTAIN.items())
def test_what_is_not_gaze_is_counted_by_viewer_and_planted_groups_survive(fault, check):
    for seed in range(3):
        study = eg.simulate(seed=seed)
        faulty = with_fault(study, fault, study.viewers[::3], seed)
        groups, audit = eg.consensus(faulty, k=3), eg.audit(faulty)
        assert eg.agreement(groups, planted(study))["ari"] >= 0.9
        left_out = audit.left_out.iloc[:, :4].sum(axis=1)
        assert left_out.index[left_out > 0].equals(study.viewers[::3].rename("viewer"))
        assert audit.findings.loc[check, "count"] == left_out.sum()
        assert left_out.sum() in groups.excluded.values()


def test_one_wild_row_does_not_change_the_hmms_of_faces(faces):
    states = [
        np.mean([hmm.states for hmm in eg.hmm.fit(study, states=[1, 2, 3], restarts=5).values()])
        for study in (faces, with_rows_at(faces, [100], -32768, -32768))
    ]
    assert states[1] == pytest.approx(states[0], abs=0.1)
    assert states[1] > 2.5


@pytest.mark.parametrize("seed", range(3))
def test_twenty_wild_rows_do_not_hide_hmm_groups(seed):
    study = eg.hmm.simulate_faces(seed=seed)
    rows = np.random.default_rng(seed).choice(len(study.fixations), 20, replace=False)
    models = eg.hmm.fit(with_rows_at(study, rows, -32768, -32768), restarts=4)
    assert sum(models.excluded.values()) >= 20
    assert eg.agreement(eg.hmm.cluster(models, 2, 3, restarts=4), planted(study))["ari"] >= 0.9


def test_doubled_rows_of_mit1003_change_no_verdict(mit1003):
    doubled = with_fault(mit1003, "rows appear twice", mit1003.viewers[:5])
    clean, faulty = (eg.verdict(study, splits=2) for study in (mit1003, doubled))
    assert faulty.kind == clean.kind != "groups"
    assert faulty.scores["score"].corr(clean.scores["score"]) > 0.999


def test_a_smaller_screen_that_the_file_states_is_no_group():
    for seed in range(3):
        table = eg.simulate(viewer_groups=1, seed=seed).fixations
        scale = np.where(table["viewer"].str[1:].astype(int) % 3, 1, 0.75)
        table = table.assign(x=table["x"] * scale, y=table["y"] * scale)
        table = table.assign(screen_width=1024 * scale, screen_height=768 * scale)
        assert eg.verdict(eg.load(table), splits=2).kind != "groups"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows: rows.head(1), "Too little data"),
        (lambda rows: rows.head(3), "Too little data"),
        (lambda rows: rows.head(5), "Too little data"),
        (lambda rows: rows.assign(x=rows["x"] * 1.5, y=rows["y"] * 1.5), "Far from all others"),
    ],
)
def test_one_odd_viewer_is_named_and_merges_no_groups(change, reason):
    for seed in range(3):
        study = eg.simulate(seed=seed)
        odd = with_copy_of_a_viewer(study, change)
        for result in (eg.consensus(odd, k=3), eg.verdict(odd, splits=2)):
            assert result.set_aside == {"extra": reason}
            assert "extra" in str(result)
            assert eg.agreement(result.labels, planted(study))["ari"] >= 0.9


@pytest.mark.parametrize(
    ("name", "size", "artefact", "words"),
    [
        ("siena12", "1024x768", "recorded_time_ms", "recorded time"),
        ("eyesim_age", "1920x1080", "trial_length_ms", "trial length"),
    ],
)
def test_a_score_that_is_time_on_task_is_called_so(shared, name, size, artefact, words):
    verdict = eg.verdict(eg.load(shared / "studies" / f"{name}.parquet", size=size), splits=2)
    assert artefact in verdict.artefacts
    assert words in first_two_sentences(verdict)
    assert "Use each viewer's score" not in verdict.text


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("a 20 px offset", "a constant shift"),
        ("15 px more noise", "a noisy tracker"),
        ("a sixth of the trials", "the number of trials"),
    ],
)
def test_hmm_groups_that_are_the_faulty_viewers_say_so(fault, words):
    for seed in range(3):
        study = eg.hmm.simulate_faces(32, 60, groups=1, seed=seed)
        faulty = pd.Series(np.arange(32) < 12, study.viewers)
        models = eg.hmm.fit(with_fault(study, fault, study.viewers[:12], seed), restarts=4)
        groups = eg.hmm.cluster(models, 2, 3, restarts=4)
        assert eg.agreement(groups, faulty)["ari"] < 0.7 or words in str(groups)


def test_the_audit_names_ids_that_differ_in_spelling(demo):
    table = demo.fixations
    number, spelling = table["viewer"].str[1:].astype(int), table["stimulus"].factorize()[0] % 3
    viewer = np.choose(spelling, [number.map(style.format) for style in ("{}", "0{}", "{}.0")])
    ending = np.where(number % 2, ".jpg", ".JPG")
    table = table.assign(viewer=viewer, stimulus=table["stimulus"] + ending)
    note = eg.audit(eg.Study.build(table)).findings.loc["Ids that differ only in spelling", "note"]
    assert "01 / 1 / 1.0" in note
    assert "merge_ids" in note
    assert len(eg.load(table, merge_ids=True).viewers) == 30


def test_rows_lost_in_reading_count_as_poor_data():
    rng = np.random.default_rng(0)
    table = study_of(np.zeros((20, 5)), rng).fixations
    lost = rng.random(len(table)) < table["viewer"].str[1:].astype(int) / 40
    study = eg.load(table.assign(x=table["x"].mask(lost)), size=(1200, 1200))
    assert "share_of_fixations_lost" in eg.verdict(study, splits=2).artefacts
    half = study.select(study.fixations["stimulus"] < "s020")
    shares = [eg.audit(part).viewers["share_of_fixations_lost"] for part in (study, half)]
    np.testing.assert_allclose(*shares, atol=0.01)


@pytest.mark.parametrize("name", ["demo", "mit1003", "emod", "faces"])
def test_clean_data_raise_no_false_finding(request, name):
    study = request.getfixturevalue(name)
    audit = eg.audit(study)
    assert audit.findings.loc[list(set(CERTAIN.values())), "count"].sum() == 0
    for axis in ("viewers", "stimuli"):
        assert eg.verdict(study, axis, splits=2).artefacts == ()


def test_a_direction_that_tracks_short_fixations_is_called_so():
    rng = np.random.default_rng(0)
    study = study_of(np.zeros((20, 5)), rng)
    table = study.fixations.copy()
    lost = rng.random(len(table)) < table["viewer"].str[1:].astype(int) / 40
    table.loc[lost, "duration_ms"] = 20
    faulty = replace(study, fixations=table)
    assert "merely track data quality" in first_two_sentences(eg.verdict(faulty))
    assert "v0019 (" in eg.audit(faulty).findings.loc["Viewers with many short fixations", "note"]


def test_groups_of_viewers_too_few_to_compare_maps_are_still_described():
    study = eg.simulate(3, 12, viewer_groups=1)
    apart = study.fixations["x"] + 60 * (study.fixations["viewer"] == study.viewers[0])
    groups = eg.consensus(eg.Study.build(study.fixations.assign(x=apart), study.stimuli), k=2)
    assert "3 viewers" in groups.summary()
