"""What every notebook starts with: its parameters checked, its study, and a place for results."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML, display
from matplotlib.figure import Figure

from ..errors import GazeError
from ..io.datasets import locate
from ..io.load import load
from ..plots.style import STYLE
from ..study import Axis, Study

READING_OPTIONS = (
    "columns",
    "time_unit",
    "size",
    "screen",
    "images",
    "offset",
    "where",
    "durations",
)


@dataclass(frozen=True)
class Run:
    """One notebook's run on one study."""

    study: Study
    recipe: str
    seed: int
    out: Path | None

    def say(self, text: str) -> None:
        """Show a sentence about this run, as plain text."""
        print(text)

    def save(self, name: str, table: pd.DataFrame | pd.Series) -> None:
        """Write ``tables/<name>.csv``."""
        if self.out:
            (self.out / "tables").mkdir(parents=True, exist_ok=True)
            table.to_csv(self.out / "tables" / f"{name}.csv")

    def table(self, name: str, table: pd.DataFrame | pd.Series, rows: int = 20) -> None:
        """Save a table, and show its first `rows`."""
        self.save(name, table)
        display(pd.DataFrame(table).head(rows))

    def figure(self, name: str, figure: Any, table: pd.DataFrame | pd.Series) -> None:
        """Show a figure (Matplotlib's, its axes, or plotly's); save it and the table it draws."""
        self.save(name, table)
        figure = getattr(figure, "figure", figure)
        if isinstance(figure, Figure):
            if self.out:
                (self.out / "figures").mkdir(parents=True, exist_ok=True)
                figure.savefig(self.out / "figures" / f"{name}.png")
            display(figure)
            plt.close(figure)
        else:
            figure.show()

    def has(self, purpose: str, *columns: str) -> bool:
        """Whether the study has these columns. If not, say that `purpose` is skipped, and why."""
        with self.step():
            for column in columns:
                self.study.require(column, purpose)
            return True
        return False

    def axes(self, least: int = 4) -> list[Axis]:
        """The axes with enough items to cluster. Says why another is skipped."""
        counts: dict[Axis, int] = {
            "viewers": len(self.study.viewers),
            "stimuli": len(self.study.stimuli),
        }
        for axis, count in counts.items():
            if count < least:
                self.say(f"Skipped: grouping {axis} needs at least {least}, and there are {count}.")
        return [axis for axis, count in counts.items() if count >= least]

    @contextmanager
    def step(self) -> Iterator[None]:
        """If the step inside cannot apply to this study, say why and go on."""
        try:
            yield
        except GazeError as error:
            self.say(f"Skipped: {error}")


def start(parameters: Mapping[str, Any], real: str = "mit1003", simulated: str = "demo") -> Run:
    """Begin a notebook's run, given its ``globals()``.

    With ``dataset=None``, the study is `real` if that is on this machine, otherwise `simulated`.
    """
    dataset = parameters["dataset"] or (real if locate(real) else simulated)
    options = {
        name: parameters[name] for name in READING_OPTIONS if parameters.get(name) is not None
    }
    study = load(dataset, **options)
    recipe = parameters["recipe"] or ("paper" if study.paper else "robust")
    plt.rcParams.update(STYLE)
    run = Run(
        study, recipe, parameters["seed"], Path(parameters["out"]) if parameters["out"] else None
    )
    run.say(f"{study}. Recipe: {recipe}.")
    return run


def check(answer: Any, expected: Any, hint: str = "") -> None:
    """Tell a student whether an exercise's answer is right. ``...`` means not answered yet."""
    import numpy as np

    if answer is ...:
        print("Not answered yet.")
        return
    try:
        right = np.allclose(answer, expected, rtol=0.01)
    except TypeError:
        right = answer == expected
    print("Right." if right else f"Not yet. {hint}")
