"""Importing the package and asking for help, each in a new Python, against importing pandas."""

import subprocess
import sys
from functools import partial

from .harness import Case


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True).returncode


def both_succeed(ours, theirs):
    assert ours == theirs == 0


def cases():
    pandas = partial(python, "-c", "import pandas")
    for work, arguments in {
        "`import ensemblegaze`": ("-c", "import ensemblegaze"),
        "`ensemblegaze --help`": ("-m", "ensemblegaze", "--help"),
    }.items():
        ours = partial(python, *arguments)
        yield Case(work, "`import pandas`", ours, pandas, both_succeed, target=1 / 1.3)
