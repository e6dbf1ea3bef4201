"""Regenerate what a checkout commits: ``python -m tools.upkeep refresh|figures``."""

import argparse
import asyncio
import base64
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import nbformat

from ensemblegaze.errors import GazeError
from ensemblegaze.folders import BUNDLED
from ensemblegaze.io.datasets.catalogue import fetch
from ensemblegaze.io.storage.files import write_whole
from ensemblegaze.plots.publishing import PLOTLY
from ensemblegaze.report.batch.execute import Job, execute
from ensemblegaze.report.notebook_files import choose, outputs, read, tagged
from tools.doc_figures import redraw
from tools.expected_tables import EXPECTED, SIMULATED, record
from tools.pictures import compact

NOTEBOOK_BYTES = 1_500_000  # each refresh adds as much to every clone
NUMBERED = re.compile(r"\d\d_figure(\d+)(.*)")
# By data set: the notebooks, the paper, and its number for each figure as the notebooks number it.
PAPERS: dict[str, tuple[str, str, Mapping[int, int]]] = {
    "mit1003": ("1-8", "ensemblegaze", {n: n for n in range(1, 8)}),
    "emod": ("1-8", "ensemblegaze", {5: 8, 6: 9, 7: 10}),
    "faces": ("9", "chuk", {n: n for n in range(1, 6)}),
}


def refresh(scratch: Path, notebooks: Sequence[Path]) -> None:
    """Execute the notebooks in place on the real data, and rewrite their expected tables."""
    jobs = [_job(path, scratch / "real" / path.stem) for path in notebooks]
    for job, notebook in _executed(jobs):
        write_whole(job.source, f"{nbformat.writes(for_commit(notebook))}\n".encode())
        _record(job, scratch)
    if large := [path.name for path in notebooks if path.stat().st_size > NOTEBOOK_BYTES]:
        raise GazeError(f"Too large to commit, at over {NOTEBOOK_BYTES:,} bytes: {large}")


def expected(scratch: Path, notebooks: Sequence[Path]) -> None:
    """Rewrite the expected tables of the simulated data sets."""
    jobs = [
        _job(path, scratch / dataset / path.stem, dataset=dataset)
        for dataset, wishes in SIMULATED.items()
        for path in choose(wishes)
        if path in notebooks
    ]
    for job, _ in _executed(jobs, pngs=False):
        _record(job, scratch)


def figures(scratch: Path, notebooks: Sequence[Path]) -> None:
    """Rewrite figures/ with our version of the papers' figures, and with those of the docs."""
    for dataset, (numbers, paper, renumbered) in PAPERS.items():
        drawing = [path for path in choose([numbers]) if path in notebooks and _draws(path)]
        done = _executed([_job(path, scratch / dataset, dataset=dataset) for path in drawing])
        for output in (output for _, notebook in done for output in outputs(notebook)):
            name = NUMBERED.fullmatch(output.get("metadata", {}).get("figure", ""))
            if not name or int(name[1]) not in renumbered:
                continue
            if PLOTLY in output.data:
                png = base64.b64decode(output.data["image/png"])
            else:
                png = (scratch / dataset / "figures" / f"{name[0]}.png").read_bytes()
            file = f"{paper}_figure{renumbered[int(name[1])]:02}{name[2]}.png"
            write_whole(BUNDLED / "figures" / file, compact(png))
    if (headline := scratch / "mit1003" / "figures" / "08_judged_stimuli.png").exists():
        write_whole(BUNDLED / "figures" / "verdict_mit1003.png", compact(headline.read_bytes()))
    redraw()


def for_commit(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Leave no trace of the machine or the moment, and make the pictures small."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "injected-parameters")]
    count = 0
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code" and tagged(cell, "explorer"):
            cell.outputs, cell.execution_count = [], None
        elif cell.cell_type == "code":
            count += 1
            for part in (cell, *cell.outputs):
                if "execution_count" in part:
                    part.execution_count = count
    for data in (output.get("data", {}) for output in outputs(notebook)):
        if "image/png" in data:
            png = base64.b64decode(data["image/png"])
            data["image/png"] = base64.b64encode(compact(png)).decode()
    return notebook


def _draws(path: Path) -> bool:
    return any(re.search(r"\d\d_figure", cell.source) for cell in read(path).cells)


def _job(path: Path, out: Path, **parameters: str) -> Job:
    return Job(path, out / path.name, {"out": str(out), **parameters})


def _executed(
    jobs: Sequence[Job], pngs: bool = True
) -> Iterator[tuple[Job, nbformat.NotebookNode]]:
    """The notebooks that ran through, and then an error if any did not."""
    outcomes = execute(jobs)
    if pngs:
        asyncio.run(_add_pngs(outcome.notebook for outcome in outcomes))
    yield from ((job, o.notebook) for job, o in zip(jobs, outcomes, strict=True) if not o.error)
    if failed := [outcome.name for outcome in outcomes if outcome.error]:
        raise GazeError(f"{', '.join(failed)} failed.")


def _record(job: Job, scratch: Path) -> None:
    record(job.target.parent / "tables", EXPECTED / job.target.parent.relative_to(scratch))


async def _add_pngs(notebooks: Iterable[nbformat.NotebookNode]) -> None:
    """Give each plotly figure a PNG, which is all that GitHub shows."""
    from kaleido import Kaleido

    shown = (output.get("data", {}) for notebook in notebooks for output in outputs(notebook))
    if not (plots := [data for data in shown if PLOTLY in data]):
        return
    async with Kaleido(mathjax=False) as browser:  # MathJax would come from the network
        for data in plots:
            layout = data[PLOTLY]["layout"]
            size = {"width": layout.get("width", 900), "height": layout.get("height", 450)}
            figure = {"data": data[PLOTLY]["data"], "layout": layout}
            png = await browser.calc_fig(figure, opts={"format": "png", "scale": 1.25, **size})
            data["image/png"] = base64.b64encode(png).decode()


def main() -> None:
    actions = {action.__name__: action for action in (refresh, expected, figures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("notebooks", nargs="*", default=["all"])
    args = parser.parse_args()
    os.environ["ENSEMBLEGAZE_PHOTOS"] = "0"
    try:
        for name in PAPERS if args.action != "expected" else ():
            fetch(name)  # or the notebooks would turn to simulated data
        with tempfile.TemporaryDirectory() as scratch:
            actions[args.action](Path(scratch), choose(args.notebooks))
    except GazeError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
