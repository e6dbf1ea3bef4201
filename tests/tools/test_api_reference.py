"""The API reference is current, and has every name that users are shown."""

import inspect
import re

import pytest

import ensemblegaze as eg
from ensemblegaze.report.notebook_files import every_notebook, read
from tools import api_reference
from tools.doc_examples import PAGES, ROOT

DOCUMENTED = api_reference.documented()
IN_THE_INDEX = {"study", "axis", "stimulus", "viewer", "recipe", "permutations", "seed"}
SELF_EVIDENT = {"self", "ax", "title"}
# The parts of the last release's reference, besides what `eg` itself holds.
RELEASED = {
    "hmm": "fit cluster cocluster",
    "features": "scanpath_measures joint_effects reliable_directions clustering_features "
    "standardised",
    "cluster": "sweep vote quality ensemble_labels communities cliques side_by_side",
    "trust": "halves repeatability find_gaps detectable_separation",
    "images": "with_boxes object_properties detect.detect",
    "plots.gaze": "scanpath heat_map examples",
    "plots.groups": "k_curves coassociation composition activation heat_table scatter",
}


def names_in(text):
    names = set(re.findall(r"\beg(?:\.\w+)+", text))
    for owner, method in re.findall(r"(?<![\w.])(run|findings)\.(\w+)\(", text):
        names.add(f"eg.report.{owner.capitalize()}.{method}")
    for module, imported in re.findall(r"from (ensemblegaze[\w.]*) import ([\w, ]+)", text):
        names |= {f"{module}.{name.strip()}" for name in imported.split(",")}
    return names


def undocumented(names):
    """Functions and classes need an entry, and constants a mention."""
    reference = "".join(api_reference.pages().values())
    lacking = []
    for name in sorted(names):
        thing = api_reference.find(name)
        if callable(thing):
            known = thing in DOCUMENTED.values()
        else:
            known = inspect.ismodule(thing) or f".{name.rpartition('.')[2]}`" in reference
        lacking += [] if known else [name]
    return lacking


def test_the_committed_pages_are_current():
    committed = {path: path.read_text("utf-8") for path in ROOT.glob("docs/api*.md")}
    pages = api_reference.pages()
    stale = [path.name for path in committed | pages if committed.get(path) != pages.get(path)]
    assert not stale, "run `make api`"


def test_it_has_the_names_of_the_docs_and_notebooks():
    texts = [page.read_text("utf-8") for page in PAGES]
    texts += [cell.source for path in every_notebook() for cell in read(path).cells]
    assert undocumented(names_in("\n".join(texts))) == []


def test_it_has_the_package_and_the_last_release():
    names = [f"eg.{name}" for name in eg.__all__] + [f"eg.hmm.{name}" for name in eg.hmm.__all__]
    names += [f"eg.{part}.{name}" for part, held in RELEASED.items() for name in held.split()]
    assert undocumented(names) == []


def test_plumbing_counts_as_undocumented():
    text = "eg.load(eg.PAPER)\nfrom ensemblegaze.study import WIDE, Study, tally"
    assert undocumented(names_in(text)) == ["ensemblegaze.study.WIDE", "ensemblegaze.study.tally"]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_docstring_names_each_parameter(name):
    thing = DOCUMENTED[name]
    parameters = set() if inspect.isclass(thing) else set(inspect.signature(thing).parameters)
    assert (
        parameters - IN_THE_INDEX - SELF_EVIDENT - set(re.findall(r"\w+", thing.__doc__)) == set()
    )


def test_an_entry_has_the_call_the_parameters_and_a_link_to_the_result():
    page = api_reference.pages()[ROOT / "docs" / "api-groups.md"]
    entry = page.partition("## `eg.subspaces`")[2].partition("\n## ")[0]
    assert 'eg.subspaces(study, axis="viewers", k=None, *, recipe="robust", seed=0)' in entry
    assert '\n- `axis`: `"viewers"` or `"stimuli"`.\n' in entry
    assert "\n- [`Subspaces`](api-groups.md#subspaces): " in entry
