import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PARAMETERS = "dataset = None\nrecipe = None\nseed = 0\nout = None\nsize = None\nlabel = None"
START = "from ensemblegaze.report import check, start\nrun = start(globals())"


@pytest.fixture(scope="session")
def write_notebook():
    """Write a small notebook. A cell is code, (code, tag), or (prose, "markdown")."""

    def cell(source, tag=None):
        if tag == "markdown":
            return new_markdown_cell(source)
        return new_code_cell(source, metadata={"tags": [tag] if tag else []})

    def write(path, *cells, start=True):
        head = [(f"# About {path.stem}", "markdown"), (PARAMETERS, "parameters"), *[START] * start]
        parts = [cell(*([part] if isinstance(part, str) else part)) for part in (*head, *cells)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=parts, metadata={"kernelspec": kernel}), path)
        return path

    return write
