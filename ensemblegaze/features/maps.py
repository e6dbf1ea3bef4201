"""The one gaze smoother: fixations counted on a grid, and blurred."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

REACH = 4  # SDs, at which the Gaussian is cut off, as in SciPy


def smoothed_maps(
    places: np.ndarray,
    owner: np.ndarray,
    shape: tuple[int, int],
    sigma: float | tuple[float, float],
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Maps × rows × columns of the fixations' smoothed counts, or of their summed `weights`.

    Parameters
    ----------
    places
        Each fixation's x and y, as shares of the frame. One outside 0 to 1 is not counted.
    owner
        The number of each fixation's map.
    shape, sigma
        The rows and columns of the grid, and the Gaussian's SD in cells: one, or down and across.

    Examples
    --------
    >>> maps = smoothed_maps(np.array([[0.9, 0.1], [0.5, 2.0]]), np.zeros(2, int), (4, 4), 0.5)
    >>> float(maps.sum().round(9)), int(maps[0, 0].argmax())
    (1.0, 3)
    """
    rows, columns = shape
    inside = ((places >= 0) & (places <= 1)).all(axis=1)
    cell = owner * rows * columns + cell_of(places, shape)
    size = (owner.max() + 1) * rows * columns
    counts = np.bincount(cell, inside * (1.0 if weights is None else weights), size)
    # As matrices, the blur of all maps is two products.
    down, across = map(_blur, shape, np.broadcast_to(sigma, 2))
    return down @ (counts.reshape(-1, columns) @ across).reshape(-1, rows, columns)


def cell_of(places: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Each place's cell in a grid of rows × columns, numbered row by row."""
    rows, columns = shape
    column = (places[:, 0] * columns).clip(0, columns - 1).astype(int)
    return (places[:, 1] * rows).clip(0, rows - 1).astype(int) * columns + column


def _blur(cells: int, sigma: float) -> np.ndarray:
    """A symmetric matrix that blurs along one side. Gaze that spreads past an edge is reflected."""
    reach = int(REACH * sigma + 0.5)
    weights = np.exp(-((np.arange(-reach, reach + 1) / sigma) ** 2) / 2) if reach else np.ones(1)
    mirrored = np.pad(np.eye(cells), ((reach, reach), (0, 0)), "symmetric")
    return sliding_window_view(mirrored, len(weights), 0) @ weights / weights.sum()
