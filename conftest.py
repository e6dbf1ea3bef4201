"""nbval runs the committed notebooks on the real data, and their tables are compared too."""

import os
import tempfile
from pathlib import Path

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from ensemblegaze.io.datasets.catalogue import DATASETS, is_simulated, locate
from ensemblegaze.plots.publishing import PLOTLY
from ensemblegaze.report.batch.execute import KERNEL_ENVIRONMENT
from ensemblegaze.report.notebook.run import INJECTED
from ensemblegaze.report.notebook_files import tagged
from tools.expected_tables import EXPECTED, VERSIONS, differences

REAL = {name: locate(name) for name in DATASETS if not is_simulated(name)}


def pytest_configure():
    """Tests and kernels change folder and cache, so pin down where the data is."""
    if all(REAL.values()) and len(roots := {folder.parent for folder in REAL.values()}) == 1:
        os.environ["ENSEMBLEGAZE_DATA"] = str(roots.pop())
    for name in ("ENSEMBLEGAZE_DATA", "ENSEMBLEGAZE_SHARED"):
        if os.environ.get(name):
            os.environ[name] = str(Path(os.environ[name]).expanduser().absolute())


class Tables(pytest.Item):
    def runtest(self):
        expected = EXPECTED / "real" / self.path.stem
        if changes := list(differences(self.parent.out / "tables", expected)):
            pytest.fail("\n".join([*changes, "If that is meant, run make refresh."]), pytrace=False)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}::tables"


class Notebook(IPyNbFile):
    def collect(self):
        self.skip_compare += (PLOTLY,)  # it changes with plotly's version; its table is compared
        self.sanitize_patterns[VERSIONS] = ""
        if missing := [name for name, folder in REAL.items() if not folder]:
            reason = f"no {', '.join(missing)}: run ensemblegaze fetch, or set ENSEMBLEGAZE_DATA"
            self.add_marker(pytest.mark.skip(reason=reason))
        yield from super().collect()
        yield Tables.from_parent(self, name="tables")

    def setup(self):
        scratch = tempfile.TemporaryDirectory()
        self.addfinalizer(scratch.cleanup)
        self.out = Path(scratch.name)
        super().setup()


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    found = yield
    return [Notebook.from_parent(parent, path=file_path)] if file_path.suffix == ".ipynb" else found


def pytest_runtest_call(item):
    if isinstance(item, IPyNbCell) and tagged(item.cell, "parameters"):
        environment = KERNEL_ENVIRONMENT | {"ENSEMBLEGAZE_PHOTOS": "0"}
        item.cell.source += f"\nimport os\nos.environ.update({environment})"
        # Passed as papermill would, so that the cells do not say where they saved.
        passed = f"{INJECTED}out = {str(item.parent.out)!r}"
        item.cell.source += f"\n{passed}\nIn.append({passed!r})"
