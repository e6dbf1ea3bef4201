import pandas as pd
import pytest
from PIL import Image

import ensemblegaze as eg


@pytest.fixture
def painted(tmp_path):
    """Make a study of 40 × 30 images, from an RGB colour (or None, for no image) by stimulus."""

    def make(**colours):
        stimuli = pd.DataFrame({"width": 40, "height": 30, "image": None}, list(colours))
        for name, colour in colours.items():
            if colour is not None:
                stimuli.loc[name, "image"] = path = str(tmp_path / f"{name} é.png")
                Image.new("RGB", (40, 30), colour).save(path)
        fixations = pd.DataFrame({"stimulus": list(colours), "viewer": "a", "x": 5, "y": 5})
        return eg.Study.build(fixations, stimuli)

    return make
