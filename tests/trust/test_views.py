"""The verdict's two views, its grades of evidence, and the designs that it must cope with."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.simulators.populations import (
    CONTINUA,
    grouped,
    study_of,
    study_of_preferences,
    with_viewers_shuffled,
)

TWO = np.arange(30) % 2


def preferring(seed, stimuli=40, shares=(0.35, 0.65)):
    return study_of_preferences(np.take(shares, TWO), np.random.default_rng(seed), stimuli)


def ari(labels, truth):
    return eg.agreement(labels.to_numpy(), np.asarray(truth))["ari"]


def on_images(study, count, seed):
    chosen = np.random.default_rng(seed).permutation(study.stimuli.index)[:count]
    return study.select(study.fixations["stimulus"].isin(chosen))


def real(shared, name, size):
    return eg.load(shared / "studies" / f"{name}.parquet", size=size)


def test_groups_that_differ_only_in_what_they_prefer_are_found_by_where():
    for seed in range(5):
        verdict = eg.verdict(preferring(seed), splits=2)
        assert (verdict.kind, verdict.view, ari(verdict.labels, TWO)) == ("groups", "where", 1)
        assert verdict.views.loc["how", "kind"] != "groups"
    assert "where they look" in verdict.text
    assert "how their eyes move" in verdict.text
    assert ari(eg.consensus(preferring(0), k=2, view="where").labels, TWO) == 1
    assert ari(eg.consensus(preferring(0), k=2).labels, TWO) < 0.3


def test_where_copes_with_missing_cells_and_stimuli_of_other_sizes():
    for seed in range(3):
        study, rng = preferring(seed, 60), np.random.default_rng(seed)
        scale = pd.Series(rng.uniform(0.4, 2, 60), study.stimuli.index)
        table, by_row = study.fixations, study.fixations["stimulus"].map(scale)
        table = table.assign(x=table["x"] * by_row, y=table["y"] * by_row)
        sizes = study.stimuli[["width", "height"]].mul(scale, axis=0).round()
        seen = rng.random(30 * 60)[table.groupby(["viewer", "stimulus"]).ngroup()] < 0.5
        verdict = eg.verdict(eg.Study.build(table[seen], sizes), view="where", splits=2)
        assert ari(verdict.labels, TWO) == 1


def test_where_copes_with_one_stimulus_and_its_map_shows_the_difference():
    table = study_of(np.zeros((30, 5)), rng := np.random.default_rng(0)).fixations
    second = table["viewer"].str[1:].astype(int) % 2 == 1
    drawn = rng.random(len(table)) < np.where(second, 0.25, 0.05)
    table.loc[drawn, ["x", "y"]] = rng.normal([800, 450], 15, (drawn.sum(), 2))
    table = table.assign(trial=table["stimulus"], stimulus="face")
    verdict = eg.verdict(eg.load(table, size=(1200, 1200)), view="where", splits=2)
    assert ari(verdict.labels, TWO) == 1
    towards_second = verdict.maps * (1 if verdict.labels["v0001"] == 1 else -1)
    assert towards_second.idxmax()[2:] == pytest.approx((450, 800), abs=50)
    assert eg.plots.trust.maps(verdict).axes[0].images


@pytest.mark.parametrize("shape", [*CONTINUA, "graded preference"])
def test_no_continuum_of_fixations_is_often_called_groups(shape):
    def study(rng):
        if shape in CONTINUA:
            return study_of(CONTINUA[shape](rng, 40), rng, 20)
        return study_of_preferences(rng.uniform(0.1, 0.9, 40), rng, 20)

    kinds = [eg.verdict(study(np.random.default_rng(seed)), splits=2).kind for seed in range(8)]
    assert kinds.count("groups") <= 1


def test_a_small_sample_is_unclear_and_says_what_would_settle_it():
    rng = np.random.default_rng(0)
    study = study_of(rng.normal(size=(14, 5)), rng)
    verdict = eg.verdict(eg.consensus(study, k=2), splits=2)
    assert verdict.kind == "unclear"
    assert "would probably have missed two equal groups 6 standard deviations" in verdict.text
    assert "viewers" in verdict.text.split("would probably settle")[0].split("A study with")[1]
    assert "slices" not in verdict.text


def test_fewer_stimuli_can_show_only_wider_gaps():
    traits = np.random.default_rng(0).normal(0, 0.5, (60, 5))
    few, many = (
        eg.verdict(study_of(traits, np.random.default_rng(0), n), view="how", splits=4).evidence
        for n in (6, 60)
    )
    assert few["detectable"] > 1.15 * many["detectable"]


def test_one_long_trial_is_judged_in_parts():
    traits, truth = grouped(rng := np.random.default_rng(0), 40, 12)
    traits[:, 1] += 6 * truth
    table = study_of(traits, rng).fixations.drop(columns="onset_ms").assign(stimulus="film")
    verdict = eg.verdict(eg.load(table, size=(1200, 1200)), splits=2)
    assert ari(verdict.labels, truth) == 1
    assert "consecutive parts" in verdict.text


def test_named_halves_tell_a_trait_from_a_state():
    rng = np.random.default_rng(0)
    first, other = rng.normal(size=(2, 40, 5))

    def retested(second):
        tables = [study_of(traits, rng, 12).fixations for traits in (first, second)]
        sessions = [table.assign(session=n, trial=str(n)) for n, table in enumerate(tables, 1)]
        return eg.load(pd.concat(sessions), size=(1200, 1200))

    trait, state = (eg.verdict(retested(s), split="session") for s in (first, other))
    assert (state.kind, len(trait.splits)) == ("noise", 1)
    assert trait.evidence["score_r"] > 0.8
    assert "session 1 and those with 2" in trait.text
    assert {"score", "score_2", "low_2", "high_2"} <= set(trait.scores)
    sparse = trait.study.fixations.copy()  # as where an export labels a trial in one row only
    sparse["session"] = sparse["session"].mask(sparse.duplicated(["viewer", "stimulus", "trial"]))
    assert eg.verdict(replace(trait.study, fixations=sparse), split="session").text == trait.text
    assert eg.verdict(retested(other), splits=2).kind != "noise"
    with pytest.raises(eg.GazeError, match="stimulus"):
        eg.verdict(retested(first), split="stimulus")


def test_a_condition_that_changes_gaze_is_named(demo):
    table = demo.fixations
    cell = table.groupby(["viewer", "stimulus"]).ngroup()
    hurried = np.random.default_rng(0).random(cell.max() + 1)[cell] < 0.5
    table = table.assign(pace=np.where(hurried, "fast", "slow"))
    assert "pace" not in eg.verdict(replace(demo, fixations=table), splits=2).text
    table = table.assign(duration_ms=table["duration_ms"] * np.where(hurried, 0.6, 1))
    assert "pace" in eg.verdict(replace(demo, fixations=table), splits=2).text


def test_the_second_step_of_subspaces_is_judged(demo):
    verdict = eg.verdict(eg.subspaces(demo, "viewers", k=(3, 3)), splits=2)
    assert [step.axis for step in verdict.nested.values()] == ["stimuli"] * 3
    assert "Within group 2, the stimuli" in verdict.text


def test_object_searchers_are_a_group_of_their_own(shared):
    study = real(shared, "koehler_tasks", "405x405")
    task = study.fixations.groupby("viewer")["task"].first()
    for part in (study, *(on_images(study, 40, seed) for seed in range(3))):
        labels = eg.verdict(part, splits=2).labels
        assert eg.agreement(labels, task.str.contains("object"))["ari"] >= 0.9
    few = on_images(study, 100, 0)
    for name in task.unique():
        assert eg.verdict(few.select(few.fixations["task"] == name), splits=2).kind != "groups"


def test_hall_and_gengs_two_tasks_are_two_groups(shared):
    path = shared / "exports" / "lab_csv" / "hall_geng_fixations.csv"
    study = eg.load(path, time_unit="onset=s,duration=ms", size=(1280, 960), offset=(640, 240))
    viewer = study.fixations["viewer"]
    for dropped in [None, *study.viewers[::20]]:
        assert eg.verdict(study.select(viewer != dropped), splits=2).k == 2
    for task in (viewer.str.startswith("ADC"), ~viewer.str.startswith("ADC")):
        assert eg.verdict(study.select(task), splits=2).kind != "groups"


def test_readers_of_long_passages_get_a_verdict(shared):
    verdict = eg.verdict(real(shared, "carr_reading", "1920x1080"), splits=2)
    assert verdict.kind in ("unclear", "continuum")


def test_ten_images_show_that_mit1003s_viewers_differ(mit1003):
    parts = [on_images(mit1003, 10, seed) for seed in range(20)]
    shuffled = [with_viewers_shuffled(part, np.random.default_rng(0)) for part in parts]
    real, dealt = ([eg.verdict(s, splits=2).kind for s in every] for every in (parts, shuffled))
    assert real.count("noise") <= 2
    assert dealt.count("noise") >= 16
