"""Figures as pictures for the screen, and as files for a journal."""

import base64
import json
import warnings
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.transforms import Bbox

from . import last_figure
from .rendering import MARGIN, fixed_layout, rendered
from .style import NEUTRAL, STYLE

PLOTLY = "application/vnd.plotly.v1+json"
SIMULATED, SAMPLED = "Simulated data", "From a random sample of the trials"
# Matplotlib's own font has no Chinese, Japanese or Korean, which ids may be written in.
WIDER_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")


def use_style() -> None:
    wider = [name for name in WIDER_FONTS if name in get_font_names()]
    plt.rcParams.update(STYLE | {"font.family": ["sans-serif", *wider]})
    warnings.filterwarnings("ignore", "Glyph .* missing from")  # the figure shows a box there
    last_figure.keep_for_saving()


def publish(figure: Any, folder: Path | None, name: str, mark: str) -> dict[str, Any]:
    """A figure's data by MIME type, with any `mark` in its corner. It is saved in `folder`."""
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    figure = getattr(figure, "figure", figure)
    kind = _matplotlib if isinstance(figure, Figure) else _plotly
    return {"text/plain": f"<Figure {name}>", **kind(figure, folder, name, mark)}


def plotly_script() -> str:
    """plotly.js, for a page that must work offline."""
    from plotly.offline import get_plotlyjs

    return get_plotlyjs()


def _matplotlib(figure: Figure, folder: Path | None, name: str, mark: str) -> dict[str, Any]:
    with fixed_layout(figure) as box:
        if mark:
            x, y = (box.x1 - MARGIN, box.y0) / figure.get_size_inches()
            figure.text(x, y, mark, color=NEUTRAL, size=8, ha="right", va="top")
            box = Bbox.from_extents(box.x0, box.y0 - 2 * MARGIN, box.x1, box.y1)
        png = rendered(figure, box, folder and folder / name)
    plt.close(figure)
    return {"image/png": base64.b64encode(png).decode()}


def _plotly(figure: Any, folder: Path | None, name: str, mark: str) -> dict[str, Any]:
    last_figure.remember(None)
    if mark:
        corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "yanchor": "top"}
        figure = type(figure)(figure).add_annotation(
            text=mark, showarrow=False, font={"color": NEUTRAL, "size": 11}, **corner
        )
    config = {
        "displaylogo": False,
        "showSendToCloud": False,  # that button would upload the viewers' data
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    if folder:
        figure.write_html(folder / f"{name}.html", config, include_plotlyjs="directory")
    return {PLOTLY: json.loads(figure.to_json()) | {"config": config}}
