"""Importing the package and asking for help, each in a new Python, against importing pandas."""

from functools import partial

from .harness import TODAY, Case, timed

python = partial(timed, TODAY)


def no_check(*_):
    """`timed` has already raised if either failed."""


def cases():
    pandas = partial(python, "-c", "import pandas")
    for work, arguments in {
        "`import ensemblegaze`": ("-c", "import ensemblegaze"),
        "`ensemblegaze --help`": ("-m", "ensemblegaze", "--help"),
    }.items():
        ours = partial(python, *arguments)
        yield Case(work, "`import pandas`", ours, pandas, no_check, target=1 / 1.3)
