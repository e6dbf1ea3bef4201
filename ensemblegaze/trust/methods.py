"""A methods paragraph, written from what was run."""

from importlib.metadata import version
from platform import python_version
from typing import Any

from .. import __version__
from ..errors import GazeError
from ..features.measures import scanpath_measures
from ..recipes import MEANINGS, OPTIONS, Recipe, get_recipe
from ..results import Grouping
from ..screening import apply_exclusions
from ..study import Study, describe_counts
from ..words import capital, listed, plain
from .verdicts.verdict_result import Verdict
from .verdicts.wording import WHERE, steps

LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")


def methods(*results: Any) -> str:
    """A methods paragraph for results of one study: exclusions, settings, versions, citations.

    Parameters
    ----------
    results
        Groupings, verdicts, and the results of `compare`, `association`, and the tests in
        ``hmm``. A comparison's maps are described if they have been asked for.

    Returns
    -------
    str
        The paragraph.
    """
    tests = [_own_account(r) for r in results if not isinstance(r, Grouping | Verdict)]
    studies = [result.study for result in results if isinstance(getattr(result, "study", 0), Study)]
    data = {repr(study) for study in studies} | {test["data"] for test in tests if "data" in test}
    if len(data) > 1 or not results:
        raise GazeError("A methods paragraph needs one or more results of the same study.")
    sentences = [f"The data were {text}." for text in data]
    if studies and studies[0].left_out:
        sentences.append(f"Reading left out rows ({describe_counts(studies[0].left_out)}).")
    sentences += _exclusions(results)
    citations = [study.citation for study in studies]
    for result in results:
        if isinstance(result, Grouping | Verdict):
            citations += result.settings.get("citations", ())
            sentences += _placing(result)
        else:
            sentences += _testing(_own_account(result))
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    sentences.append(
        f"We used ensemblegaze {__version__} (Python {python_version()}, {libraries})."
    )
    if cited := list(dict.fromkeys(filter(None, citations))):
        sentences.append(f"References: {' '.join(cited)}")
    return " ".join(dict.fromkeys(sentences))


def _own_account(result: Any) -> dict[str, Any]:
    """What a test says of itself: in a table's ``attrs``, or in attributes of the same names."""
    if "procedure" in getattr(result, "attrs", {}):
        return result.attrs
    if not hasattr(type(result), "procedure"):
        raise GazeError(
            "A methods paragraph describes groupings, verdicts and the results of tests, not this "
            f"{type(result).__name__}."
        )
    own = {name: getattr(result, name) for name in ("procedure", "caveats", "excluded")}
    return {**result.settings, **own, "steps": getattr(result, "steps", None)}


def _exclusions(results: tuple[Any, ...]) -> list[str]:
    """One sentence or, if the analyses left out different fixations, one for each lot."""
    # An association tests the results of another analysis, and reads no fixations itself.
    reading = [r for r in results if hasattr(r, "excluded") or "excluded" in r.attrs]
    rows = [_left_out(result) for result in reading]
    several_recipes = len({recipe.name for _, recipe, _ in rows}) > 1
    by_counts: dict[str, dict[str, None]] = {}
    for subject, recipe, excluded in rows:
        subject += f" under the {recipe.name} recipe" * several_recipes
        by_counts.setdefault(describe_counts(excluded), {})[subject] = None
    return [
        f"{capital(listed(list(subjects))) if len(by_counts) > 1 else 'The analyses'} left out "
        f"fixations ({counts})."
        for counts, subjects in by_counts.items()
        if counts
    ]


def _left_out(result: Any) -> tuple[str, Recipe, dict[str, int]]:
    """What to call an analysis, its recipe, and the fixations that it left out."""
    if not isinstance(result, Grouping | Verdict):
        account = _own_account(result)
        recipe = get_recipe(account.get("recipe", "robust"))
        return "the tests", recipe, dict(account["excluded"])
    recipe, excluded = get_recipe(result.settings.get("recipe", "robust")), dict(result.excluded)
    if excluded and result.set_aside:  # a grouping counts them only in the items that it kept
        excluded |= apply_exclusions(result.study, recipe, result.axis)[1]
    return f"the analyses of {result.axis}", recipe, excluded


def _testing(account: dict[str, Any]) -> list[str]:
    told = account.get("steps") or [account["procedure"]]
    return [
        *_changes(get_recipe(account.get("recipe", "robust"))),
        *told,
        *account.get("caveats", ()),
    ]


def _placing(result: Grouping | Verdict) -> list[str]:
    settings, sentences = dict(result.settings), []
    recipe = get_recipe(settings.pop("recipe", "robust"))
    settings.pop("citations", None)
    if settings.get("measures") in ("matrix", "tensor"):
        sentences += _features(result.study, recipe, settings.pop("measures"))
    if settings.get("measures") == "where":
        del settings["measures"]
        sentences.append(WHERE)
    told = steps(result) if isinstance(result, Verdict) else [_grouping(result, recipe, settings)]
    return [*sentences, *_changes(recipe), *told, *result.caveats]


def _changes(recipe: Recipe) -> list[str]:
    if not (changes := recipe.differences()):
        return []
    base = f"the usual {recipe.base.name} recipe"
    return [f"The {recipe.name} recipe differed from {base}: {'; '.join(changes)}."]


def _features(study: Study, recipe: Recipe, form: str) -> list[str]:
    plain_means = form == "tensor" and recipe.two_way_features == "means"
    if recipe.features == "summaries" and form == "matrix":
        return [
            f"The {recipe.name} recipe's features were the sum, mean, median, SD and variance of "
            "fixation count and, where recorded, of time to first fixation and fixation duration."
        ]
    names = listed([MEANINGS[name] for name in scanpath_measures(study, recipe.measures)])
    sentences = [f"The {recipe.name} recipe measured each scanpath's {names}."]
    if not plain_means:
        scaled = OPTIONS["weighting"][recipe.weighting]
        sentences.append(f"Viewer and stimulus effects were fitted jointly, and {scaled}.")
    return sentences


def _grouping(groups: Any, recipe: Recipe, settings: dict[str, Any]) -> str:
    method, chosen = settings.pop("method"), ", k chosen automatically" if groups.judge else ""
    values = ", ".join(f"{plain(name)} {_spoken(value)}" for name, value in settings.items())
    return (
        f"{method} ({recipe.name} recipe, {values}{chosen}) put the {groups.items} into groups "
        f"of {listed([f'{size:,}' for size in groups.sizes])}."
    )


def _spoken(value: Any) -> str:
    return "/".join(map(_spoken, value)) if isinstance(value, tuple | list) else str(value)
