"""``plt.savefig`` for a figure that was already shown, where pyplot would write a blank file."""

from functools import wraps
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from ..errors import GazeError

_last: list[Figure | None] = [None]


def remember(figure: Figure | None) -> None:
    """pyplot calls this with each new figure. None stands for a chart that is not Matplotlib's."""
    _last[0] = figure


def keep_for_saving() -> None:
    """From now on, ``plt.savefig`` saves the latest figure, and says where."""
    plt.rcParams["figure.hooks"] = [f"{__name__}:remember"]
    plt.savefig = _savefig


@wraps(plt.savefig)
def _savefig(fname: Any, **options: Any) -> None:
    if plt.get_fignums():
        plt.gcf().savefig(fname, **options)
    elif shown := _last[0]:
        shown.savefig(fname, **{"bbox_inches": "tight", **options})  # with the mark in its margin
    else:
        raise GazeError(
            "plt.savefig has no figure to save. An interactive chart has a camera button, and "
            "setting `out` saves every figure."
        )
    if isinstance(fname, str | Path):
        file = Path(fname).absolute()
        if not (file.suffix or "format" in options):
            file = file.with_suffix(f".{plt.rcParams['savefig.format']}")
        print(f"Saved {file}")
