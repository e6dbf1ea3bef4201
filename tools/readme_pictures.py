"""Redraw the README's pictures from real studies: ``python -m tools.readme_pictures``.

Koehler's study is not ours to publish, so this needs the folder that ``ENSEMBLEGAZE_SHARED`` names.
"""

import io
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import seaborn as sns
from choreographer.browsers.chromium import Chromium
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image, ImageOps

import ensemblegaze as eg
from ensemblegaze.folders import BUNDLED
from ensemblegaze.io.storage.files import write_whole
from ensemblegaze.plots.publishing import use_style
from ensemblegaze.plots.style import NEUTRAL, colour, panels
from ensemblegaze.report.batch import runs
from ensemblegaze.report.notebook_files import choose
from ensemblegaze.trust.verdicts.verdict_result import Verdict
from tools.pictures import compact

KOEHLER, SIZE = "koehler_tasks.parquet", "405x405"
WINDOW = "1200,480"  # in pixels: as high as the report's findings
BINS = 30


def report_top(data: Path, scratch: Path) -> bytes:
    """The first screen of the report that ``ensemblegaze run --by task`` writes."""
    if not (browser := Chromium.find_browser(skip_local=False)):
        raise SystemExit("The picture of the report needs Chrome or Chromium.")
    report = runs.run(str(data), scratch, choose(["your_study"]), {"size": SIZE, "by": "task"})
    picture = scratch / "report.png"
    # Chromium will not start its sandbox as root, as in a container, and the page is our own.
    options = ["--headless", "--no-sandbox", "--hide-scrollbars", f"--window-size={WINDOW}"]
    command = [browser, *options, f"--screenshot={picture}", report.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    ImageOps.expand(Image.open(picture), 2, NEUTRAL).save(picture)  # a frame, on a white page
    return picture.read_bytes()


def two_verdicts(tasks: eg.Study, images: eg.Study) -> Figure:
    """The scores of viewers by their task, beside those of images by the paper's groups."""
    figure, (left, right) = panels(2, size=(5.2, 3.3))
    verdict = eg.verdict(tasks, "viewers")
    task = tasks.fixations.groupby("viewer")["task"].first().str.capitalize()
    _histogram(verdict, "Koehler et al. (2014)", task.rename("Task, unknown to the analysis"), left)
    groups = eg.consensus(images, "stimuli", recipe="paper")
    names = groups.labels.map("Group {}".format)
    _histogram(
        eg.verdict(groups),
        "MIT1003 (Judd et al., 2009)",
        names.rename("By the paper's recipe"),
        right,
    )
    return figure


def _histogram(verdict: Verdict, credit: str, known: pd.Series, ax: Axes) -> None:
    shown = verdict.scores if verdict.separating is None else verdict.separating
    assert shown is not None
    levels = sorted(known.unique())
    sns.histplot(
        shown.join(known),
        x="score",
        hue=known.name,
        hue_order=levels,
        palette=[colour(number) for number in range(len(levels))],
        multiple="stack",
        bins=BINS,
        alpha=1,
        edgecolor="white",
        ax=ax,
    )
    title = f"Verdict: {verdict.kind}\n{len(shown):,} {verdict.axis} of {credit}"
    ax.set(xlabel="Score (SD)", ylabel=verdict.axis.capitalize(), title=title)
    ax.locator_params("y", integer=True)


def _save(name: str, png: bytes) -> None:
    write_whole(BUNDLED / "figures" / name, compact(png))


def main() -> None:
    if not (shared := os.environ.get("ENSEMBLEGAZE_SHARED")):
        print("The README's pictures stay as they are: set ENSEMBLEGAZE_SHARED to redraw them.")
        return
    data = Path(shared) / "studies" / KOEHLER
    with tempfile.TemporaryDirectory() as scratch:
        _save("readme_report.png", report_top(data, Path(scratch)))
    use_style()
    figure = two_verdicts(eg.load(data, size=SIZE), eg.load("mit1003"))
    figure.savefig(png := io.BytesIO(), dpi=130)
    _save("readme_verdicts.png", png.getvalue())


if __name__ == "__main__":
    main()
