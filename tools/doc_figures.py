"""Redraw the docs' figures and outputs from their examples: ``python -m tools.doc_figures [PAGE]``.

`tools.doc_examples` says how a page asks for them. Examples run in an empty folder and download
nothing, so every figure is marked as simulated.
"""

import argparse
import base64
import contextlib
import io
import re
import sys
import tempfile
import textwrap
from collections.abc import Iterable
from pathlib import Path

import matplotlib.pyplot as plt

from ensemblegaze.errors import GazeError
from ensemblegaze.io.storage.files import write_whole
from ensemblegaze.plots.publishing import SIMULATED, publish, use_style
from tools.doc_examples import IMAGE, PAGES, examples, run_examples
from tools.pictures import compact

OUTPUT_WIDTH = 88  # a fenced block does not wrap, and this much shows without scrolling


def redraw(pages: Iterable[Path] = PAGES) -> None:
    """Rewrite the figures and the outputs that these pages show below their examples."""
    for page in [page.resolve() for page in pages]:
        if any(example["images"] or example["output"] is not None for example in examples(page)):
            with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty), plt.rc_context():
                use_style()
                _redraw(page)


def _redraw(page: Path) -> None:
    outputs = {}
    plt.close("all")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for example in run_examples(page):
            _save_figures(page, example)
            if example["output"] is not None:
                outputs[example.span("output")] = _wrapped(printed.getvalue())
            printed.seek(0)
            printed.truncate()
    text = example.string
    for (start, end), output in reversed(outputs.items()):
        text = text[:start] + output + text[end:]
    write_whole(page, text.encode())


def _save_figures(page: Path, example: re.Match[str]) -> None:
    files = [page.parent / link for link in IMAGE.findall(example["images"])]
    drawn = [plt.figure(number) for number in plt.get_fignums()]
    if len(drawn) < len(files):
        raise GazeError(f"{page.name}: the example draws no figure for {files[len(drawn)].name}.")
    for file, figure in zip(files, drawn, strict=False):
        png = publish(figure, None, file.stem, SIMULATED)["image/png"]
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, compact(base64.b64decode(png)))
    plt.close("all")


def _wrapped(printed: str) -> str:
    """Sentences are wrapped. A table's rows, which runs of spaces give away, are not."""
    lines = (line.rstrip() for line in printed.splitlines())
    fill = textwrap.TextWrapper(OUTPUT_WIDTH, break_on_hyphens=False).fill
    return "".join(f"{line if '  ' in line else fill(line)}\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES)
    try:
        redraw(parser.parse_args().pages)
    except GazeError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
