from dataclasses import replace

import numpy as np
import pytest

import ensemblegaze as eg
from ensemblegaze.report import Findings, Run, share_a_layout, summarise_hmms


def findings_of(study, **results):
    return Findings(Run(study, "robust", 0, None, "command line"), **results)


def test_without_a_column_those_that_could_be_compared_are_listed():
    study = eg.simulate(6, 6)
    extra = {"pupil": np.arange(len(study.fixations)), "lab": "ours"}
    study = replace(study, fixations=study.fixations.assign(**extra))
    known = findings_of(study).answers()["Known groups and conditions."]
    assert known.endswith('--by "viewer_group": viewer_group, stimulus_group.')


def test_a_bare_study_says_what_it_lacks():
    study = eg.load(eg.simulate(3, 2).fixations[["viewer", "stimulus", "x", "y"]])
    findings = findings_of(study, verdicts=[eg.verdict(study)])
    assert "--attributes" in findings.answers()["Known groups and conditions."]
    assert "Too little data" in findings.answers()["Types of viewer."]
    assert "no onsets or durations" in findings.design()
    assert "cannot be checked" in findings.gaze().caption
    assert list(findings.figures()) == []
    assert list(findings.table("viewers").index) == list(study.viewers)


def test_a_continuum_gets_scores_and_no_groups():
    study = eg.simulate(40, 12, viewer_groups=1)
    verdict = eg.verdict(study)
    findings = findings_of(study, verdicts=[verdict])
    assert verdict.kind != "groups"
    assert "group" not in findings.table("viewers")
    assert findings.table("viewers")["score"].dropna().equals(verdict.scores["score"])
    assert next(findings.figures()).figure.axes[1].get_legend() is None


def test_scores_that_hardly_repeat_get_the_whole_paragraph_and_no_figure():
    verdict = eg.verdict(study := eg.simulate(12, 8, viewer_groups=1), view="how")
    [lead] = verdict.findings
    faint = replace(lead, kind="unclear", splits=lead.splits.assign(score_r=0.1))
    findings = findings_of(study, verdicts=[replace(verdict, kind="unclear", findings=(faint,))])
    assert "nor scores should be interpreted" in findings.answers()["Types of viewer."]
    assert list(findings.figures()) == []


def test_gaze_beside_its_frame_stays_in_sight():
    study = eg.simulate(4, 2)
    moved = replace(study, fixations=study.fixations.assign(x=study.fixations["x"] + 900))
    left, right = findings_of(moved).gaze().figure.axes[0].get_xlim()
    assert left < 0 < moved.fixations["x"].quantile(0.9) < right


@pytest.mark.parametrize("continuum", [True, False])
def test_hmms_are_drawn_by_group_only_if_there_are_groups(continuum, demo):
    study = eg.hmm.simulate_faces(continuum=continuum)
    assert share_a_layout(study)
    assert not share_a_layout(demo)
    findings = findings_of(study, hmms=(hmms := summarise_hmms(study)))
    assert len(hmms.typical) == (1 if continuum else 2)
    assert ("hmm_group" in findings.table("viewers")) != continuum
    assert findings.table("viewers")["hmm_score"].dropna().equals(hmms.verdict.scores["score"])
    assert f"{len(study.fixations):,} fixations" in findings.methods()


def test_a_run_past_its_limit_marks_what_it_shows(demo):
    whole = Run(demo, "robust", 0, None)
    assert whole.within(len(demo.fixations)) is whole
    run = whole.within(limit := len(demo.fixations) // 4)
    assert len(run.study.fixations) == pytest.approx(limit, rel=0.3)
    figure, _ = eg.plots.style.panels()
    run.figure("a", figure, demo.stimuli)
    assert "random sample" in figure.texts[0].get_text()


def test_two_scores_never_share_a_title(demo):
    verdicts = [eg.verdict(demo, splits=2)]
    verdicts += [
        eg.verdict(eg.consensus(demo, "viewers", 3, recipe=r), splits=2)
        for r in ("paper", "robust")
    ]
    titles = [eg.plots.trust.scores(verdict).get_suptitle() for verdict in verdicts]
    assert len(set(titles)) == 3
    assert ["paper recipe" in title for title in titles] == [False, True, False]
