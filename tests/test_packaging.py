import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def test_every_dependency_is_pinned_within_its_range_and_from_no_host():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [project["optional-dependencies"][name] for name in ("lab", "dask", "dev")]
    wanted = [Requirement(line) for lines in (project["dependencies"], *extras) for line in lines]
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = dict(line.split(" ;")[0].split("==") for line in lines if not line.startswith("#"))
    for library in (library for library in wanted if library.name != project["name"]):
        assert canonicalize_name(library.name) in pins, "make pins"
        assert pins[canonicalize_name(library.name)] in library.specifier, "make pins"
    assert not any("://" in line for line in lines)
