"""Spectral biclustering (Kluger, Basri, Chang and Gerstein, 2003, Genome Research 13, 703-716).

Each side of the matrix is projected on a few singular vectors of the other, and split by k-means.
"""

import numpy as np

from .kmeans import kmeans

Labels = tuple[np.ndarray, np.ndarray]  # of the rows, and of the columns

VECTORS, BEST_VECTORS = 6, 3  # computed, and used: scikit-learn's defaults, as in the paper
MOST_STEPS, SETTLED = 1000, 1e-5  # of the bistochastic scaling, as in scikit-learn
STARTS = 100  # on MIT1003 and EMOd, as few as 7 starts in 100 reach k-means' best solution
# Solutions can tie to five digits, so a user's seed would choose among them. It plays no part.
FIXED_SEED = 0


def by_step_like_vectors(values: np.ndarray, k: tuple[int, ...]) -> Labels:
    """scikit-learn's, which the paper's tables need. Its noise can pass for steps."""
    from sklearn.cluster import SpectralBiclustering

    vectors = min(VECTORS, min(values.shape) - 2) or 1
    model = SpectralBiclustering(
        k, n_components=vectors, n_best=min(BEST_VECTORS, vectors), random_state=FIXED_SEED
    ).fit(values)
    return model.row_labels_, model.column_labels_


def by_leading_vectors(values: np.ndarray, k: tuple[int, ...]) -> Labels:
    """With the strongest vectors of an exact SVD, and enough of them to part k groups."""
    left, _, right = np.linalg.svd(_bistochastic(values), full_matrices=False)
    used = slice(1, max(BEST_VECTORS + 1, min(k)))  # the first is constant
    return (
        kmeans(values @ right[used].T, k[0], STARTS, FIXED_SEED),
        kmeans(values.T @ left[:, used], k[1], STARTS, FIXED_SEED),
    )


def _bistochastic(values: np.ndarray) -> np.ndarray:
    """`values` made positive, and scaled until all rows have one sum and all columns another."""
    scaled = values - values.min()
    for _ in range(MOST_STEPS):
        sums = np.outer(scaled.sum(axis=1), scaled.sum(axis=0))
        before, scaled = scaled, scaled / np.sqrt(np.where(sums > 0, sums, 1))
        if np.linalg.norm(scaled - before) < SETTLED:
            break
    return scaled
