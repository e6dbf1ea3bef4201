"""Sentences that all tests share."""

from ..words import plain
from .design import Design


def p_text(p: float, least: float = 0) -> str:
    """As journals print it, in APA style. A p just above 0.05 never shows as 0.05.

    `least` is the smallest p that the test can give, where the true one may be smaller.

    >>> p_text(0.0005), p_text(0.0503), p_text(0.31), p_text(1)
    ('p < .001', 'p = .051', 'p = .31', 'p > .99')
    >>> p_text(0.005, least=0.005)
    'p ≤ .005'
    """
    if p != p:
        return "not testable"
    if least and p <= least:
        return f"p ≤ {level_text(least)}"
    if not 0.001 <= p < 0.995:
        return "p < .001" if p < 0.001 else "p > .99"
    return "p = " + f"{max(p, 0.051) if p > 0.05 else p:.{3 if p < 0.1 else 2}f}"[1:]


def level_text(level: float) -> str:
    """A limit for p, with at least two decimals.

    >>> level_text(0.1), level_text(0.005)
    ('.10', '.005')
    """
    return f"{level:g}"[1:].ljust(3, "0")


def permuting(design: Design, permutations: int, seed: int) -> str:
    """How each term of a design was tested, for a methods paragraph."""
    said = []
    for term, (way, *over_stimuli) in design.ways.items():
        units, names = way.units.name, [plain(factor.name) for factor in way.term]
        if len(names) > 1:
            text = "Their interaction was tested after the main effects were removed"
        else:
            text = f"The effect of {names[0]}, which varied {design.varies[term]}, was tested by "
            change = "differences" if way.term[0].levels else "slope"
            text += (
                f"permuting {units}" + " who saw the same stimuli" * bool(way.strata.any())
                if way.between
                else f"reversing the sign of each viewer's {change} at random"
            )
        said.append(
            text + ", and also over stimuli; the larger p was kept" * len(over_stimuli) + "."
        )
    if any(way.is_levelled for way, *_ in design.ways.values()):
        said.append("Differences between stimuli were taken out first.")
    said.append(
        f"Tests used {permutations:,} permutations (seed {seed}) and allowed for unequal variances."
    )
    return " ".join(said)
