"""A Matplotlib figure as a screen picture, a PNG and a PDF, with no work done twice."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox
from PIL import Image

SCREEN_DPI, PRINT_DPI = 90, 300  # small notebooks; what journals ask for
MARGIN = 0.08  # inches
NO_LAYOUT: dict[Any, bool] = {"figure.constrained_layout.use": False, "figure.autolayout": False}
SCALE_CELLS = 256  # as many as a colour bar has


@contextmanager
def fixed_layout(figure: Figure) -> Iterator[Bbox]:
    """Lay a figure out once, since that costs more than drawing. Gives its extent in inches."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    box = figure.get_tightbbox().padded(MARGIN)
    for ax in figure.axes:
        for axis in ax.xaxis, ax.yaxis:
            place = axis.label.get_transform() - ax.transAxes
            axis.set_label_coords(*place.transform(axis.label.get_position()))
    with matplotlib.rc_context(NO_LAYOUT):
        figure.set_layout_engine(None)
        yield box


def rendered(figure: Figure, box: Bbox, stem: Path | None) -> bytes:
    """The PNG for the screen. With a `stem`, the figure is also saved there for print."""
    dpi = PRINT_DPI if stem else SCREEN_DPI
    with ExitStack() as stack:
        for image in figure.findobj(_is_photograph):
            stack.enter_context(_resized(image, dpi))
        picture = _picture(figure, box, dpi)
        if stem:
            encoder = stack.enter_context(ThreadPoolExecutor(1))  # Pillow takes the other core
            written = encoder.submit(picture.save, f"{stem}.png", dpi=(dpi, dpi), compress_level=1)
            _save_pdf(figure, box, f"{stem}.pdf")
            written.result()
    size = [round(side * SCREEN_DPI / dpi) for side in picture.size]
    picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=1)
    picture.save(png := io.BytesIO(), "png", compress_level=3)
    return png.getvalue()


def _is_photograph(artist: Artist) -> bool:
    pixels = artist.get_array() if isinstance(artist, AxesImage) else None
    return pixels is not None and pixels.ndim == 3 and pixels.dtype == np.uint8


@contextmanager
def _resized(image: Any, dpi: int) -> Iterator[None]:
    """Pillow shrinks a photograph to its size on the page many times faster than Matplotlib."""
    pixels, interpolation = np.asarray(image.get_array()), image.get_interpolation()
    size = np.abs(image.get_window_extent().size * dpi / image.figure.dpi).round().astype(int)
    if size.all() and size[0] < pixels.shape[1]:
        small = Image.fromarray(pixels).resize(size.tolist(), Image.Resampling.HAMMING)
        image.set_data(np.asarray(small))
    image.set_interpolation("none")
    yield
    image.set(data=pixels, interpolation=interpolation)


def _picture(figure: Figure, box: Bbox, dpi: int) -> Image.Image:
    width, height = int(box.width * dpi), int(box.height * dpi)
    # A quarter of a pixel more, so that no rounding takes a whole one off.
    box = Bbox.from_bounds(box.x0, box.y0, (width + 0.25) / dpi, (height + 0.25) / dpi)
    figure.savefig(raw := io.BytesIO(), format="rgba", dpi=dpi, bbox_inches=box)
    return Image.frombytes("RGB", (width, height), raw.getbuffer(), "raw", "RGBX")


def _save_pdf(figure: Figure, box: Bbox, file: str) -> None:
    _drop_typesetting_tables()
    for mesh in figure.findobj(QuadMesh):  # to rasterise a colour bar, the whole page is painted
        if mesh.get_rasterized() and np.asarray(mesh.get_array()).size <= SCALE_CELLS:
            mesh.set(rasterized=False, edgecolor="face", linewidth=0.3)
    figure.savefig(file, dpi=PRINT_DPI, bbox_inches=box)


@cache
def _drop_typesetting_tables() -> None:
    """A PDF places each letter itself, and reading these tables is most of embedding a font."""
    from fontTools.subset import Options

    getattr(Options, "_drop_tables_default", []).extend(["GSUB", "GPOS", "GDEF", "MATH", "kern"])
