"""The README's pictures say what the verdicts found, and are left alone without the studies."""

import ensemblegaze as eg
from tools import readme_pictures
from tools.doc_examples import ROOT


def test_without_the_studies_it_says_so_and_writes_nothing(monkeypatch, capsys):
    monkeypatch.delenv("ENSEMBLEGAZE_SHARED", raising=False)
    pictures = sorted(ROOT.glob("figures/readme_*.png"))
    before = [path.stat().st_mtime_ns for path in pictures]
    readme_pictures.main()
    assert "set ENSEMBLEGAZE_SHARED" in capsys.readouterr().out
    assert len(pictures) == 2
    assert [path.stat().st_mtime_ns for path in pictures] == before


def test_each_panel_counts_every_item_under_its_own_verdict():
    planted = eg.simulate(20, 12, viewer_groups=2).fixations
    tasks = eg.load(planted.assign(task=planted["viewer_group"].map({0: "free", 1: "search"})))
    panels = readme_pictures.two_verdicts(tasks, eg.simulate(12, 30, stimulus_groups=1)).axes
    assert [sum(bar.get_height() for bar in ax.patches) for ax in panels] == [20, 30]
    assert [ax.get_title().startswith("Verdict: groups") for ax in panels] == [True, False]
