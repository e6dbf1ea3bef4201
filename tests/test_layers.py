"""A module imports only from its own layer or an earlier one, and does only its layer's jobs."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ensemblegaze as eg

PACKAGE = Path(eg.__file__).parent
LAYERS = [
    {"errors", "folders", "cache", "parallel", "study", "recipes", "results", "__version__"},
    {"io"},
    {"images", "features"},
    {"cluster", "hmm"},
    {"trust"},
    {"plots"},
    {"api"},
    {"report", "cli", "__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
# The first layer that may use each of these libraries.
FROM = dict.fromkeys(["matplotlib", "seaborn", "plotly"], "plots") | dict.fromkeys(
    ["IPython", "ipywidgets", "nbformat", "nbconvert", "papermill"], "report"
)
# Lazy facades may name what a later layer puts together.
FACADES = {"__init__.py", "composed.py"}
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if path.name not in FACADES)


def imports(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def too_late(source, module):
    """The imports of a module, named as a path in the package, that its layer may not make."""
    package = ".".join(["ensemblegaze", *module.parent.parts])
    for name in imports(source, package):
        top, part, *_ = [*name.split("."), "api"]  # the bare package stands for its public names
        layer = RANK.get(part, RANK["api"]) if top == "ensemblegaze" else RANK.get(FROM.get(top), 0)
        if layer > RANK[module.with_suffix("").parts[0]]:
            yield name


def test_every_module_keeps_to_its_layer():
    found = {
        str(path): list(too_late(path.read_text("utf-8"), path.relative_to(PACKAGE)))
        for path in MODULES
    }
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from ..trust.audit import audit",
        "def f():\n    from .. import plots",
        "from .. import consensus",
        "import ensemblegaze as eg",
        "import matplotlib.pyplot",
    ],
)
def test_a_late_import_is_noticed(source):
    assert list(too_late(source, Path("cluster/new.py")))


def test_import_and_help_load_no_heavy_library():
    code = "import sys, ensemblegaze.cli as cli; cli.parser().format_help(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ensemblegaze.cli" in loaded
    assert not {"numpy", "pandas", "numba", "matplotlib", "papermill"} & set(loaded)
