import re
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.comparisons import comparison
from ensemblegaze.comparisons.fold_products import Cells

QUICK = {"permutations": 199}


def test_longer_fixations_are_found_in_how_and_told_in_words(plain, changed):
    table = plain.fixations
    study = changed(
        plain, duration_ms=table["duration_ms"] * np.where(table["phase"] == "study", 1.5, 1)
    )
    result = eg.compare(study, ["age_group", "phase"], **QUICK)
    assert (result.overall["p"] <= 0.05).to_dict() == {
        "age_group": False,
        "phase": True,
        "age_group:phase": False,
    }
    row = result.effects.loc["phase", "log_duration"]
    assert row["low"] < -np.log(1.5) < row["high"] < 0
    assert (row["contrast"], row["unit"]) == ("test − study", "log ms")
    said = re.search(
        r"duration was higher for study than for test, by (\d+)% \(95% CI (\d+) to", result.text
    )
    assert [int(n) for n in said.groups()] == [
        round(100 * np.expm1(-row[n])) for n in ("estimate", "high")
    ]
    assert result.text.startswith(
        "In simulated data, there was no clear sign that gaze differed with age group"
    )
    assert "in how viewers looked (p = .005) but not clearly in where" in result.text
    assert result.design[["viewers", "trials"]].to_numpy().tolist() == [[12, 72]] * 4
    assert result.design["recorded_s"].sum() == pytest.approx(
        study.fixations["duration_ms"].sum() / 1000
    )
    means = result.means["log_duration"].groupby("phase").mean()
    assert means["test"] - means["study"] == pytest.approx(row["estimate"])
    assert result.effects.attrs["recipe"] == eg.ROBUST.record()


def test_fewer_fixations_are_no_difference_in_where():
    found = []
    for seed in range(5):
        rng, trial = np.random.default_rng(seed), np.arange(800).repeat([3, 12] * 400)
        x, y = rng.normal(300, 60, (2, len(trial)))
        table = pd.DataFrame(
            {"viewer": trial // 40, "trial": trial, "long": trial % 2, "x": x, "y": y}
        )
        found.append(eg.compare(eg.Study.build(table), "long", **QUICK).overall.iloc[0])
    assert (pd.DataFrame(found)["p_how"] <= 0.05).all()
    assert pd.DataFrame(found)["p_where"].median() > 0.1


def test_a_difference_on_one_stimulus_is_found_there(plain, changed):
    table = plain.fixations
    moved = table.eval("stimulus == 's05' and age_group == 'younger' and onset_ms > 1200")
    study = changed(
        plain,
        x=table["x"].mask(moved, 500 + table["x"] / 50),
        y=table["y"].mask(moved, 90 + table["y"] / 50),
    )
    maps = eg.compare(study, "age_group", **QUICK).maps["age_group"]
    assert (maps.pooled, maps.searched, len(maps.contrasts)) == (False, 12, 3)
    found = maps.clusters.query("p <= 0.05")
    assert found.index.unique("stimulus").tolist() == ["s05"]
    top = found.sort_values("difference").iloc[-1]
    assert [top["x"], top["y"]] == pytest.approx([506, 95], abs=20)
    assert top["difference"] == pytest.approx(55, abs=12)
    assert "on s05 (younger − older: +" in repr(maps)


def test_aligned_stimuli_are_pooled_and_durations_can_weigh(changed):
    faces = eg.hmm.simulate_faces(16, 24, groups=1)
    table = faces.fixations.assign(stimulus=lambda t: (t["trial"].astype(int) % 4).astype(str))
    long = table["correct"] & (table["y"] > 250)
    study = eg.Study.build(table.assign(duration_ms=np.where(long, 900, 200)))
    counted, timed = (
        eg.compare(study, "correct", weight=weight, smoothing=10, **QUICK).maps["correct"]
        for weight in ("count", "duration")
    )
    assert (timed.pooled, timed.smoothing) == (True, 10)
    assert timed.clusters["p"].min() <= 0.01 < 0.05 < counted.clusters["p"].min()
    assert timed.cells["difference"].idxmax()[1] > 250
    assert timed.cells["difference"].sum() == pytest.approx(0, abs=0.5)
    assert eg.compare(study, "correct", aligned=False, **QUICK).maps["correct"].searched == 4


@pytest.mark.parametrize(
    "by",
    [
        "score",
        "load",
        "kind",
        "mean load",
        ["score", "phase"],
        ["kind", "age_group"],
        ["load", "score"],
    ],
    ids=str,
)
def test_every_kind_of_design_gives_all_its_parts(plain, changed, by):
    study = changed(plain, load=plain.fixations["load"] + plain.fixations["score"] / 9)
    table = study.fixations
    planted = (
        table[[n.removeprefix("mean ") for n in np.atleast_1d(by)]]
        .apply(lambda c: c.rank(pct=True))
        .prod(axis=1)
    )
    result = eg.compare(
        changed(study, duration_ms=table["duration_ms"] * np.exp(3 * planted)), by, **QUICK
    )
    assert result.overall["p"].iloc[-1] <= 0.05
    assert list(result.maps) == list(result.overall.index)
    prose = result.text + eg.methods(result)
    assert "95% CI" in result.text
    assert not re.search(r"\bnan\b|True|False|[a-z]_[a-z]|np\.", prose)
    figure = eg.plots.comparisons.effects(result, ["log_duration"])
    drawn = np.concatenate(
        [c.get_offsets()[:, 1] for c in figure.axes[0].collections if len(c.get_offsets()) > 1]
    )
    assert sorted(drawn) == pytest.approx(sorted(result.viewers["log_duration"]))


def test_the_figures_show_the_tables(plain):
    result = eg.compare(plain, "phase", **QUICK)
    points = eg.plots.comparisons.sizes(result).collections[-1].get_offsets()[:, 0]
    assert points.tolist() == result.effects["standardised"].tolist()
    figure, maps = eg.plots.comparisons.maps(result), result.maps["phase"]
    np.testing.assert_allclose(
        figure.axes[0].images[-1].get_array(), maps.difference.loc[next(iter(maps.contrasts))]
    )
    assert "3 most telling of 12" in figure.get_suptitle()


def test_poorer_recordings_in_one_group_or_condition_are_named(plain, changed):
    table, chance = plain.fixations, np.random.default_rng(0).random(len(plain.fixations))
    assert "recordings" not in eg.compare(plain, ["age_group", "phase"], **QUICK).text
    for name, level in [("age_group", "older"), ("phase", "test")]:
        study = changed(
            plain,
            duration_ms=table["duration_ms"].mask((table[name] == level) & (chance < 0.3), 20),
        )
        text = eg.compare(study, ["age_group", "phase"], **QUICK).text
        assert re.search(f"differed with {name.replace('_', ' ')}, in [^.]*under 50 ms", text)


def test_accuracy_is_high_for_real_groups_and_at_chance_for_others(plain, monkeypatch):
    row = eg.compare(plain, "age_group", **QUICK).classification.loc["age_group"]
    assert row["low"] < 0.5 < row["high"]
    assert row["shuffled"] == pytest.approx(0.5, abs=0.1)
    assert eg.compare(plain, ["score", "phase"], **QUICK).accuracy.empty
    monkeypatch.setattr(comparison, "MOST_VIEWERS", 18)
    result = eg.compare(eg.simulate(24, 6), "viewer_group", **QUICK)
    assert result.accuracy["viewer_group"] > 0.9
    assert "a random 18 of the 24 viewers" in result.text


def test_a_held_out_viewer_teaches_nothing():
    rng, (layout, viewer) = (
        np.random.default_rng(0),
        np.nonzero(np.random.default_rng(1).random((5, 12)) < 0.8),
    )
    how, where = (
        rng.normal(size=(len(viewer), 3)),
        rng.normal(size=(len(viewer), 6)).astype(np.float32),
    )
    train, moved = np.arange(12) > 1, np.where(viewer == 0, 50, 1)[:, None].astype(np.float32)
    [before], [after] = (
        Cells.of(viewer, layout, how * m, where * m).products(train[None]) for m in (1, moved)
    )
    for first, second in zip(before, after, strict=True):
        np.testing.assert_allclose(first[1:, 1:], second[1:, 1:], atol=1e-4)
    usual = pd.DataFrame(where)[train[viewer]].groupby(layout[train[viewer]]).mean().to_numpy()
    flat = np.zeros((12, 5, 6))
    flat[viewer, layout] = (where - usual[layout]) / np.sqrt(np.bincount(viewer))[viewer, None]
    np.testing.assert_allclose(before[2], np.einsum("isk,jsk->ij", flat, flat), atol=1e-4)


def test_balance_within_small_sets_does_not_give_labels_away():
    rng, viewer = np.random.default_rng(0), np.arange(80).repeat(30)
    columns = {"viewer": viewer, "stimulus": viewer // 4, "group": viewer % 2}
    study = eg.Study.build(
        pd.DataFrame(columns | dict(zip("xy", rng.random((2, 2400)) * 500, strict=True)))
    )
    assert eg.compare(study, "group", **QUICK).accuracy["group"] == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize(
    "option",
    [
        {"weight": "area"},
        {"smoothing": -1},
        {"smoothing": "wide"},
        {"permutations": 0},
        {"seed": None},
        {"aligned": "yes"},
    ],
    ids=str,
)
def test_bad_settings_are_named(plain, option):
    with pytest.raises(eg.GazeError, match=next(iter(option))):
        eg.compare(plain, "phase", **option)


def test_a_dask_cluster_gives_the_same_comparison(plain):
    distributed = pytest.importorskip("dask.distributed")

    def tables():
        result = eg.compare(plain, "age_group", permutations=1200)
        return (
            result.overall,
            result.effects,
            result.classification,
            result.maps["age_group"].clusters,
        )

    with joblib.parallel_config(n_jobs=1):
        local = tables()
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **options), joblib.parallel_config("dask"):
        for ours, theirs in zip(tables(), local, strict=True):
            pd.testing.assert_frame_equal(ours, theirs)


def test_the_trial_table_has_the_users_columns(plain, changed):
    table = plain.fixations
    study = changed(plain, pupil=table["x"], word=table["x"].astype(str), count=7)
    study = replace(study, stimuli=study.stimuli.assign(valence=np.arange(12.0)))
    trials = eg.trial_table(study).set_index(["viewer", "stimulus", "trial"])
    own = table.query("viewer == 'v03' and stimulus == 's02'")
    found = trials.loc[
        ("v03", "s02", "1"), ["count", "count_own", "mean_pupil", "valence", "phase"]
    ]
    assert found.tolist() == [len(own), 7, pytest.approx(own["x"].mean()), 1, own["phase"].iloc[0]]
    assert (len(trials), trials.attrs["left_out"]) == (24 * 12, ["word"])


def test_association_takes_means_and_counts_a_trial_once(plain, changed):
    groups = eg.consensus(plain, k=2)
    study = changed(
        plain, own=plain.fixations["viewer"].map(groups.labels) + plain.fixations["load"]
    )
    found = eg.association(replace(groups, study=study), "own")
    assert found.loc["groups", ["shared_variance", "known"]].tolist() == [
        pytest.approx(1, abs=0.03),
        "mean own",
    ]
    assert "tested against mean own by 1,999 permutations" in eg.methods(groups, found)


def test_f_is_pingouins_on_the_culture_study(real):
    pingouin, study = pytest.importorskip("pingouin"), real("imap_culture", "390x382")
    ours, trials = eg.compare(study, ["culture", "blindspot"]).effects["F"], eg.trial_table(study)
    for name in trials.attrs["units"]:
        theirs = pingouin.mixed_anova(
            trials.dropna(subset=name), name, "blindspot", "viewer", "culture"
        )
        np.testing.assert_allclose(ours.xs(name, level="measure"), theirs["F"])


def test_dispersion_goes_with_memory(real):
    study = real("wynn_memory", "800x600")
    row = eg.compare(study, "memory").effects.loc["memory", "dispersion"]
    assert row["p_adjusted"] < 0.05
    assert row["standardised"] == pytest.approx(0.31, abs=0.03)


@pytest.mark.parametrize(
    ("name", "size", "by", "least"),
    [("koehler_tasks", "405x405", "task", 0.82), ("carr_reading", "1920x1080", "age", 0.9)],
)
def test_accuracy_on_real_groups(real, name, size, by, least):
    row = eg.compare(real(name, size), by).classification.loc[by]
    assert row["accuracy"] >= least
    assert row["shuffled"] == pytest.approx(row["chance"], abs=0.05)


def test_seconds_that_come_from_onsets_are_called_estimated():
    row = np.arange(160)
    table = pd.DataFrame({"viewer": row // 10, "late": row // 80, "onset_ms": row % 10 * 250.0})
    x, y = np.random.default_rng(0).normal(300, 60, (2, len(row)))
    design = eg.compare(eg.Study.build(table.assign(x=x, y=y)), "late", **QUICK).design
    assert design.filter(like="_s").to_dict("list") == {
        "estimated_s": [20, 20],
        "estimated_s_per_trial": [2.5, 2.5],
    }


def test_a_map_draws_the_pair_of_levels_that_its_sentence_quotes():
    """Each level has a place of its own, so every patch is of another pair."""
    places, another_is_strongest = np.array([[100, 100], [400, 100], [250, 350]]), []
    for seed in range(6):
        rng, viewer = np.random.default_rng(seed), np.arange(30).repeat(60)
        level = viewer % 3
        own = rng.random(len(viewer)) < np.array([0.3, 0.4, 0.5])[level]
        spread = np.where(own, np.array([45, 20, 3])[level], 120)[:, None]
        x, y = rng.normal(np.where(own[:, None], places[level], 250), spread).T
        table = pd.DataFrame({"viewer": viewer, "level": level, "x": x, "y": y})
        maps = eg.compare(eg.Study.build(table), "level", **QUICK).maps["level"]
        [drawn] = maps.contrasts.values()
        assert f"({drawn}: " in maps.summary()
        another_is_strongest.append(maps.clusters["contrast"].iloc[0] != drawn)
    assert any(another_is_strongest)
