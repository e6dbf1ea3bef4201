"""``plt.savefig`` for a figure that was already shown, where pyplot would write a blank file."""

from functools import wraps
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from ..errors import GazeError

_latest: list[Figure | None] = []


def remember(figure: Figure | None) -> None:
    """pyplot calls this with each new figure. None stands for a chart that is not Matplotlib's."""
    _latest[:] = [_last_drawn(), figure]


def _last_drawn() -> Figure | None:
    return next((one for one in reversed(_latest) if one is None or not _is_blank(one)), None)


def _is_blank(figure: Figure) -> bool:
    """With no figure open, a call such as ``plt.tight_layout`` opens one with only a background."""
    return figure.get_children() == [figure.patch]


def keep_for_saving() -> None:
    """From now on, ``plt.savefig`` saves the latest figure, and says where."""
    plt.rcParams["figure.hooks"] = [f"{__name__}:remember"]
    plt.savefig = _savefig


@wraps(plt.savefig)
def _savefig(fname: Any, **options: Any) -> None:
    file = Path(fname).absolute() if isinstance(fname, str | Path) else None
    if file and not file.parent.is_dir():
        raise GazeError(f"There is no folder {file.parent} to save the figure in.")
    still_open = plt.get_fignums() and not _is_blank(plt.gcf())
    figure = plt.gcf() if still_open else _last_drawn()
    if figure is None:
        raise GazeError(
            "plt.savefig has no figure to save. An interactive chart has a camera button, and "
            "setting `out` saves every figure."
        )
    if not still_open:
        options.setdefault("bbox_inches", "tight")  # with the mark in its margin
    figure.savefig(fname, **options)
    if file:
        if not (file.suffix or "format" in options):
            file = file.with_suffix(f".{plt.rcParams['savefig.format']}")
        print(f"Saved {file}")
    if figure.axes and not any(ax.has_data() or ax.texts or ax.tables for ax in figure.axes):
        print("Its axes are empty. A figure is closed once it is shown, so change it before that.")
