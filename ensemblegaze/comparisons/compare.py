"""Do known groups or conditions differ in gaze: how, where, and by how much?"""

from collections.abc import Sequence

from ..errors import check_choice, check_count
from ..recipes import Recipe, get_recipe
from ..screening import apply_exclusions
from ..stats.design import Design, as_names
from ..stats.effects import measure_tests
from ..stats.factors import trial_columns
from ..stats.unit_maps import check_smoothing
from ..study import Study
from .comparison import Comparison
from .trial_measures import trial_measures


def compare(
    study: Study,
    by: str | Sequence[str],
    recipe: str | Recipe = "robust",
    *,
    weight: str = "count",
    smoothing: float | None = None,
    aligned: bool | None = None,
    permutations: int = 1999,
    seed: int = 0,
) -> Comparison:
    """Compare gaze between groups or conditions, with tests that respect the design.

    Whether a column varies between viewers, within them or between stimuli is worked out from the
    data. A viewer counts once, however many trials they have. ``docs/comparisons.md`` has the
    methods and their error rates.

    Parameters
    ----------
    study
        From `load`.
    by
        One or two columns of the fixations or of the stimuli. Decimal numbers, and whole numbers
        with more than ten values, are quantities; anything else is a category. ``"mean accuracy"``
        is each viewer's mean of the column ``accuracy``.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`. It chooses the measures and the exclusions.
    weight
        What the difference maps add up: the ``"count"`` of fixations, or their ``"duration"``.
    smoothing
        The SD of the maps' Gaussian in pixels. By default, 4% of the gaze's longer side.
    aligned
        Whether the stimuli share one layout, as aligned faces do, so that their maps are pooled.
        By default they do if they draw nearly the same gaze.
    permutations, seed
        How many random relabellings each test makes, and their seed.

    Returns
    -------
    Comparison
        A paragraph, and the tables ``overall``, ``effects``, ``accuracy`` and ``maps``.

    Raises
    ------
    GazeError
        If the design cannot answer the question. The message says why.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> result = eg.compare(eg.simulate(20, 8, viewer_groups=2), "viewer_group")
    >>> bool(result.effects.loc[("viewer_group", "log_duration"), "p_adjusted"] < 0.01)
    True
    """
    recipe, names = get_recipe(recipe), as_names(by)
    check_choice("weight", weight, ["count", "duration"])
    check_choice("aligned", aligned, [None, True, False])
    check_count("permutations", permutations)
    check_count("seed", seed, least=0)
    check_smoothing(smoothing)
    screened, excluded = apply_exclusions(study, recipe, "viewers")
    if weight == "duration":
        study.require("duration_ms", "Weighting by duration")
    # From the study as it was read, because a trial's label may stand in a row that is left out.
    trials = trial_columns(study, names).reindex(screened.scanpaths().index)
    design = Design.of(trials, names)
    measures = trial_measures(study, recipe).reindex(trials.index)
    settings = {
        "by": names,
        "recipe": recipe,
        "weight": weight,
        "smoothing": smoothing,
        "aligned": aligned,
        "permutations": int(permutations),
        "seed": int(seed),
    }
    tests = measure_tests(design, measures, permutations, seed)
    return Comparison(study, screened, design, measures[design.kept], tests, settings, excluded)
