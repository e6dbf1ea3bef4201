"""What pairs of half-studies say: do scores repeat, how exact are they, are groups stable?"""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtrit

from ...cluster.agreement import align
from ...stats.hypothesis import basis

Pairs = list[tuple[pd.DataFrame, pd.DataFrame]]
ITEMS_PER_DIRECTION = 3  # with fewer, a half's directions could fit any score
LEAST_SHARED = 4  # items in both halves, for a correlation to mean anything


def score_agreement(pairs: Pairs) -> pd.DataFrame:
    """For each split, how well each half's first score comes back in the other, and a test.

    The test is Pillai's, of all the directions, on ranks: a few erratic items cannot then pass for
    a difference that repeats.
    """
    rows = []
    for pair in pairs:
        left, right = pair[0].align(pair[1], join="inner", axis=0)
        if len(left) < LEAST_SHARED or not (left.size and right.size):
            rows.append((0.0, 1.0))
            continue
        r = (_recovery(left, right) + _recovery(right, left)) / 2
        one, other = (_basis(half.rank()) for half in (left, right))
        shared = ((one.T @ other) ** 2).sum()
        rows.append((r, chdtrc(one.shape[1] * other.shape[1], (len(left) - 1) * shared)))
    return pd.DataFrame(rows, columns=["score_r", "p"]).rename_axis("split")


def score_margins(
    scores: pd.DataFrame, pairs: Pairs, replicates: float
) -> tuple[pd.DataFrame, float]:
    """Half the width of each score's 95% interval, and the scores' mean reliability.

    Half the difference between two halves scatters as the whole's error does.
    """
    errors = pd.concat([(_along(a, scores) - _along(b, scores)) / 2 for a, b in pairs])
    variance = (errors**2).groupby(level=0).mean().reindex(scores.index)
    reliability = float((1 - variance.mean() / scores.var()).clip(0).mean())
    # Both the splits and the replicates that they are made of limit what is known of the error.
    freedom = 1 / (1 / len(pairs) + 1 / max(replicates - 1, 1))
    if len(pairs) == 1:  # one difference says little of one item, so all share their mean
        variance[:], freedom = variance.mean().to_numpy(), len(scores) - 1
    return stdtrit(freedom, 0.975) * np.sqrt(variance), reliability


def _basis(half: pd.DataFrame) -> np.ndarray:
    """Orthonormal columns for a half's leading directions."""
    points = half.to_numpy()[:, : max(1, len(half) // ITEMS_PER_DIRECTION)]
    return basis(points - points.mean(axis=0))


def _recovery(half: pd.DataFrame, other: pd.DataFrame) -> float:
    """Directions of like strength swap places, so all of the other half's may serve."""
    score, span = _basis(half.iloc[:, :1]), _basis(other)
    left = (1 - ((span.T @ score) ** 2).sum()) * (len(half) - 1) / (len(half) - 1 - span.shape[1])
    return np.sqrt(max(1 - left, 0))


def _along(half: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """A half's own estimate of each score: its directions, turned and scaled to match."""
    half, scores = half.align(scores, join="inner", axis=0)
    if len(half) < LEAST_SHARED or not half.size:
        return scores * np.nan
    span, target = _basis(half), (scores - scores.mean()).to_numpy()
    fitted = span @ (span.T @ target)
    scale = (target**2).sum(axis=0) / (fitted * target).sum(axis=0).clip(1e-12)
    # The fit took up as many degrees of freedom of the error as it had directions.
    estimate = fitted * scale / np.sqrt(1 - span.shape[1] / len(half))
    return pd.DataFrame(estimate, half.index, scores.columns)


def group_stability(labels: pd.Series, refits: list[pd.Series]) -> tuple[pd.DataFrame, pd.Series]:
    """Each group's mean Jaccard index with its match in the refits, and each item's confidence.

    Confidence is the share of refits that put the item in its group.

    References
    ----------
    Hennig (2007), Cluster-wise assessment of cluster stability, Computational Statistics and
    Data Analysis.
    """
    again = pd.concat([align(refit, labels) for refit in refits], axis=1).reindex(labels.index)
    found, seen = again.to_numpy(float), again.notna().to_numpy()
    own = labels.to_numpy()[:, None]
    table = labels.value_counts().sort_index().to_frame("size")
    with np.errstate(invalid="ignore"):
        table["stability"] = [
            np.nanmean(
                ((own == group) & (found == group)).sum(axis=0)
                / (((own == group) | (found == group)) & seen).sum(axis=0)
            )
            for group in table.index
        ]
        confidence = (found == own).sum(axis=1) / seen.sum(axis=1)
    return table, pd.Series(confidence, labels.index, name="confidence")
