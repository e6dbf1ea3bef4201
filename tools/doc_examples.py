"""The Python examples of the README and the docs, and what a page shows below each.

Directly below an example may stand a block fenced as ``text output``, for what it prints, and then
images in figures/docs/, for its figures in the order in which it draws them.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
IMAGE = re.compile(r"!\[[^\]]*\]\(((?:\.\./)?figures/docs/[\w-]+\.png)\)")
EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```"
    r"(?:\s*^```text output\n(?P<output>.*?)^```)?"
    rf"(?P<images>(?:\s*{IMAGE.pattern})*)",
    re.MULTILINE | re.DOTALL,
)


def examples(page: Path) -> list[re.Match[str]]:
    return list(EXAMPLE.finditer(page.read_text("utf-8")))


def run_examples(page: Path) -> Iterator[re.Match[str]]:
    """Run a page's examples as one program, and yield each one when it has run."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for example in examples(page):
        # Errors then give the page's line.
        above = "\n" * example.string.count("\n", 0, example.start("code"))
        exec(compile(above + example["code"], str(page), "exec"), names)
        yield example
