"""A module imports only from its own layer or an earlier one, and does only its layer's jobs."""

import ast
import re
import subprocess
import sys
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ensemblegaze as eg

PACKAGE = Path(eg.__file__).parent
LAYERS = [
    {"__init__", "__version__", "errors", "folders", "parallel", "words"}
    | {"study", "recipes", "results"},
    {"screening"},
    {"io"},
    {"simulators"},
    {"features", "images"},
    {"stats"},
    {"cluster"},
    {"trust"},
    {"hmm"},
    {"comparisons"},
    {"plots"},
    {"replication"},
    {"report"},
    {"cli", "__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
# The only layers that may import these libraries, or call a function of one of these names.
NOTEBOOKS = ["IPython", "ipywidgets", "nbformat", "nbconvert", "nbclient", "papermill"]
LIBRARIES = dict.fromkeys(["matplotlib", "seaborn", "plotly"], ("plots",))
LIBRARIES |= dict.fromkeys(NOTEBOOKS, ("report",))
READING = r"open|FileIO|read_(bytes|csv|excel|feather|json|parquet)|load(mat|txt)|fromfile|imread"
CALLS = {
    rf".*\b({READING})|.*\.read_text|(json|tomllib|np|pickle)\.load|nbformat\.read": (
        "io",
        "images",
    ),
    r".*\.(plot(\.\w+)?|savefig|imshow|scatter|hist|subplots)": ("plots",),
}
MODULES = sorted(PACKAGE.rglob("*.py")) + sorted(PACKAGE.glob("*/*.pyi"))


def imports(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def out_of_place(source, module):
    """A module's imports and calls that are not its layer's. `module` is a path in the package."""
    layer = module.with_suffix("").parts[0]
    for name in imports(source, ".".join(["ensemblegaze", *module.parent.parts])):
        top, part, *_ = [*name.split("."), "cli"]  # the bare package has every layer's names
        if top == "ensemblegaze" and RANK.get(part, RANK["cli"]) > RANK[layer]:
            yield name
        if layer not in LIBRARIES.get(top, [layer]):
            yield name
    calls = (ast.unparse(n.func) for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Call))
    for call in calls:
        if any(re.fullmatch(job, call) and layer not in layers for job, layers in CALLS.items()):
            yield call


def test_every_module_keeps_to_its_layer():
    found = {
        str(path): list(out_of_place(path.read_text("utf-8"), path.relative_to(PACKAGE)))
        for path in MODULES
    }
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from ..trust.methods import methods",
        "def f():\n    from .. import plots",
        "from .. import consensus",
        "import ensemblegaze as eg",
        "import matplotlib.pyplot",
        "import nbformat",
        "pd.read_csv(path)",
        "(folder / 'a').read_text()",
        "open(path)",
        "table.plot.bar()",
    ],
)
def test_what_is_out_of_place_is_noticed(source):
    assert list(out_of_place(source, Path("cluster/new.py")))


def test_a_folder_can_be_taken_in_at_a_glance():
    sizes = Counter(path.parent for path in PACKAGE.rglob("*.py") if path.stem != "__init__")
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def test_import_and_help_load_no_heavy_library():
    code = "import sys, ensemblegaze.cli as cli; cli.parser().format_help(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ensemblegaze.cli" in loaded
    assert not {"numpy", "pandas", "numba", "matplotlib", "papermill"} & set(loaded)
