"""Sentences that users paste into papers: one style, nothing twice, and no more than was found."""

import re
from dataclasses import replace

import pytest

import ensemblegaze as eg
from ensemblegaze.trust.gaps.testing import BELL_LEVEL, LEVEL


@pytest.fixture(scope="module")
def study():
    """Seven fixations are too short, and one of them is of a viewer with too little data."""
    study = eg.simulate(24, 10, viewer_groups=1)
    table = study.fixations
    table = table[(table["viewer"] != "v01") | (table.index < 3)].reset_index(drop=True)
    table.loc[2:8, "duration_ms"] = 20
    return replace(study, fixations=table.assign(odd=table["viewer"].str[1:].astype(int) % 2))


@pytest.fixture(scope="module")
def verdict(study):
    return eg.verdict(study, splits=4)


def test_a_verdict_prints_p_as_a_comparison_does(verdict):
    planted = eg.verdict(eg.simulate(), view="how", splits=2)
    assert "(test for gaps, p ≤ .005)" in planted.text  # the least that the test can give
    printed = float(re.search(r"test for gaps, p [=>] (\.\d+)", verdict.text)[1])
    assert printed == pytest.approx(verdict.evidence["gap_p"], abs=0.011)


def test_methods_say_once_what_analyses_share(study, verdict):
    groups = eg.consensus(study, k=2)
    assert list(groups.set_aside) == ["v01"]
    comparisons = [eg.compare(study, by, permutations=19) for by in ("odd", "stimulus_group")]
    judged, association = eg.verdict(groups, splits=4), eg.association(verdict, "odd")
    text = eg.methods(groups, judged, verdict, *comparisons, association)
    assert text.count("left out fixations") == 1
    assert "The analyses left out fixations (shorter than 50 ms: 7)." in text
    for shared in ["best mixture", "repeat was tested", "step-down maximum"]:
        assert text.count(shared) == 1
    assert f"the viewers was: {verdict.kind}." in text
    assert f"the 2 groups of viewers from Consensus clustering was: {judged.kind}." in text


def test_methods_tell_apart_analyses_that_left_out_different_fixations(study, verdict):
    text = eg.methods(verdict, eg.consensus(study, k=2, recipe="paper"))
    assert re.findall(r"\. ([\w ]+) left out fixations", text) == [
        "The analyses of viewers under the robust recipe"
    ]


def test_methods_give_the_level_of_both_tests(verdict):
    levels = re.search(
        r"Groups needed p ≤ (\S+) .* continuum needed p > (\S+)", eg.methods(verdict)
    )
    assert tuple(map(float, levels.groups())) == (LEVEL, BELL_LEVEL)


@pytest.mark.parametrize(
    ("r", "said", "unsaid"),
    [
        (0.07, "hardly repeat", "reliably|A high score"),
        (0.45, "differ beyond chance.*score is imprecise", "reliably|hardly"),
        (0.9, "differ reliably", "imprecise|hardly"),
    ],
)
def test_only_scores_that_repeat_are_called_reliable(verdict, r, said, unsaid):
    lead = replace(verdict.findings[0], splits=verdict.splits.assign(score_r=r))
    evidence = verdict.evidence | {"score_r": r}
    text = replace(verdict, kind="unclear", findings=(lead,), evidence=evidence).text
    assert re.search(said, text)
    assert not re.search(unsaid, text)


def test_stimuli_pooled_over_two_unlike_phases_hardly_repeat(shared):
    study = eg.load(shared / "studies" / "eyesim_age.parquet", size="1920x1080")
    assert "but their scores hardly repeat" in eg.verdict(study, "stimuli").text


def test_more_groups_than_were_found_do_not_simply_match(demo):
    verdict = eg.verdict(eg.consensus(demo, k=4), splits=2)
    assert (verdict.k, verdict.holds) == (3, True)
    assert "The 4 groups that were judged differ in number from, but largely" in verdict.text
