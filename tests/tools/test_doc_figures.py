"""The docs show what their own examples draw and print."""

import numpy as np
import pytest
from PIL import Image

from ensemblegaze.errors import GazeError
from tools.doc_examples import IMAGE, PAGES, ROOT, examples
from tools.doc_figures import redraw

PAGE = """# Title

```python
import matplotlib.pyplot as plt

print("unseen")
plt.subplots(facecolor="green")
total = 2 + 3
```

```python
print(total, "word " * 20)
print("a  b " * 20)
for colour in ("red", "blue"):
    plt.subplots(facecolor=colour)
```

```text output
stale
```

![The first](../figures/docs/first.png)
![The second](../figures/docs/second.png)

```text
A file's format.
```
"""


def written(folder, text):
    (folder / "docs").mkdir()
    (page := folder / "docs" / "page.md").write_text(text, "utf-8")
    return page


def test_each_image_and_output_comes_from_the_example_above_it(tmp_path):
    redraw([page := written(tmp_path, PAGE)])
    printed = f"5{' word' * 17}\nword word word\n{('a  b ' * 20).strip()}\n"
    assert page.read_text("utf-8") == PAGE.replace("stale\n", printed)
    for name, colour in {"first": (255, 0, 0), "second": (0, 0, 255)}.items():
        image = Image.open(tmp_path / "figures" / "docs" / f"{name}.png").convert("RGB")
        assert np.allclose(image.getpixel((0, 0)), colour, atol=8)


def test_an_image_that_no_example_draws_is_an_error(tmp_path):
    page = written(tmp_path, PAGE.replace('"red", "blue"', '"red",'))
    with pytest.raises(GazeError, match=r"draws no figure for second\.png"):
        redraw([page])


def test_every_committed_figure_of_the_docs_has_its_example():
    drawn = {
        (page.parent / link).resolve()
        for page in PAGES
        for example in examples(page)
        for link in IMAGE.findall(example["images"])
    }
    assert drawn == {file.resolve() for file in ROOT.glob("figures/docs/*.png")}
