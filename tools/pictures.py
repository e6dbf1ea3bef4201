"""Pictures small enough to commit."""

import io

from PIL import Image

FIGURE_WIDTH = 1400  # px: sharp at the width of a page on GitHub


def compact(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((FIGURE_WIDTH, 2 * FIGURE_WIDTH), Image.Resampling.LANCZOS)
    few = image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    few.save(smaller := io.BytesIO(), "png", optimize=True)
    return smaller.getvalue()
