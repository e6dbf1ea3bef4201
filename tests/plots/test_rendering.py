import io
import shutil
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from ensemblegaze.plots.rendering import PRINT_DPI, SCREEN_DPI, fixed_layout, rendered
from ensemblegaze.plots.style import STYLE

PHOTO = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
PHOTO = PHOTO.repeat(200, axis=0).repeat(200, axis=1)


@pytest.fixture
def figure():
    with plt.rc_context(STYLE):
        figure, (left, right) = plt.subplots(1, 2, figsize=(5, 2))
        left.imshow(PHOTO)
        left.set(xlabel="x (px)", ylabel="y (px)", title="Fréchet")
        figure.colorbar(right.pcolormesh(np.arange(12).reshape(3, 4)), label="Share")
        yield figure


def difference(one, other):
    """In grey levels, once both are so small that the smoothing of edges does not count."""
    small = (Image.open(file).convert("RGB").resize((80, 32), Image.BOX) for file in (one, other))
    return np.abs(np.subtract(*small, dtype=float)).mean()


@pytest.mark.parametrize("saved", [False, True])
def test_the_picture_is_the_one_that_matplotlib_saves(figure, saved, tmp_path):
    with fixed_layout(figure) as box:
        figure.savefig(tmp_path / "plain.png", dpi=PRINT_DPI, bbox_inches=box)
        screen = rendered(figure, box, tmp_path / "f" if saved else None)
    assert Image.open(io.BytesIO(screen)).width == pytest.approx(box.width * SCREEN_DPI, abs=1)
    assert difference(io.BytesIO(screen), tmp_path / "plain.png") < 3
    assert not saved or difference(tmp_path / "f.png", tmp_path / "plain.png") < 1
    np.testing.assert_array_equal(figure.axes[0].images[0].get_array(), PHOTO)


def test_labels_stay_where_the_layout_put_them(figure):
    figure.draw_without_rendering()
    before = figure.axes[0].yaxis.label.get_window_extent().extents
    with fixed_layout(figure):
        figure.draw_without_rendering()
    np.testing.assert_allclose(
        figure.axes[0].yaxis.label.get_window_extent().extents, before, atol=2
    )


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler")
def test_the_pdf_shows_the_same_and_its_text_stays_text(figure, tmp_path):
    with fixed_layout(figure) as box:
        rendered(figure, box, tmp_path / "f")
    pdf = tmp_path / "f.pdf"
    subprocess.run(
        ["pdftoppm", "-r", "300", "-png", "-singlefile", pdf, tmp_path / "p"], check=True
    )
    assert difference(tmp_path / "p.png", tmp_path / "f.png") < 3
    assert "Fréchet" in subprocess.check_output(["pdftotext", pdf, "-"], text=True)
