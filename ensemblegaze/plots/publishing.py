"""Figures as pictures for the screen, and as files for a journal."""

import base64
import io
import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.transforms import Bbox
from PIL import Image

from . import last_figure
from .style import NEUTRAL, STYLE

PLOTLY = "application/vnd.plotly.v1+json"
SCREEN_DPI, PRINT_DPI = 90, 300  # small notebooks; what journals ask for
MARGIN = 0.08  # inches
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
    box = _laid_out(figure)
    if mark:
        x, y = (box.x1 - MARGIN, box.y0) / figure.get_size_inches()
        figure.text(x, y, mark, color=NEUTRAL, size=8, ha="right", va="top")
        box = Bbox.from_extents(box.x0, box.y0 - 2 * MARGIN, box.x1, box.y1)
    picture = _picture(figure, box, PRINT_DPI if folder else SCREEN_DPI)
    if folder:
        with ThreadPoolExecutor(1) as encoder:  # Pillow works on the other core meanwhile
            options = {"dpi": (PRINT_DPI, PRINT_DPI), "compress_level": 1}
            written = encoder.submit(picture.save, folder / f"{name}.png", **options)
            figure.savefig(folder / f"{name}.pdf", dpi=PRINT_DPI, bbox_inches=box)
            written.result()
        size = [round(side * SCREEN_DPI / PRINT_DPI) for side in picture.size]
        picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=1)
    plt.close(figure)
    picture.save(png := io.BytesIO(), "png", compress_level=3)
    return {"image/png": base64.b64encode(png.getvalue()).decode()}


def _laid_out(figure: Figure) -> Bbox:
    """Fix the layout, which costs more than drawing, and return the figure's extent in inches."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with plt.rc_context({"figure.constrained_layout.use": False, "figure.autolayout": False}):
        figure.set_layout_engine(None)
    return figure.get_tightbbox().padded(MARGIN)


def _picture(figure: Figure, box: Bbox, dpi: int) -> Image.Image:
    width, height = (box.size * dpi).astype(int)
    # A quarter of a pixel more, so that no rounding takes a whole one off.
    box = Bbox.from_bounds(*box.p0, (width + 0.25) / dpi, (height + 0.25) / dpi)
    figure.savefig(raw := io.BytesIO(), format="rgba", dpi=dpi, bbox_inches=box)
    return Image.frombytes("RGB", (width, height), raw.getbuffer(), "raw", "RGBX")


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
