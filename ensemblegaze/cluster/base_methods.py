"""The three base methods (EnsembleGaze, section 3.4), with their slow parts shared by all k."""

from contextlib import nullcontext
from functools import cached_property

import fastcluster
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from ..errors import GazeError, check_count
from ..features.reliability import standardised
from ..recipes import ROBUST, Recipe, get_recipe
from ..results import by_size
from .kmeans import kmeans

METHODS = ("kmeans", "ward", "spectral")
NEIGHBOURS = 10  # scikit-learn's default, which the paper's tables need; an item is its own first
LEAST_NEIGHBOURS = 3  # itself and two others: with fewer, the graph falls into pairs
MOST_GROUPS = 10  # where the paper's sweep ends
NUDGE = 1e-6  # far above rounding error, and far below a gap between eigenvalues that matters
DENSE_ITEMS = 200  # up to here, a full eigendecomposition is quicker than an iterative one
THREADED_ITEMS = 5000  # from here on, BLAS starts threads for the solver's products


class BaseMethods:
    """k-means++, Ward's linkage and spectral clustering of one table of items × features.

    Examples
    --------
    >>> table = pd.DataFrame({"pace": [1, 2, 3, 11, 12]}, list("abcde"))
    >>> BaseMethods(table).members(2)["ward"].tolist()
    [0, 0, 0, 1, 1]
    """

    def __init__(self, table: pd.DataFrame, recipe: str | Recipe = ROBUST, seed: int = 0) -> None:
        check_count("seed", seed, 0)
        self.table, self.recipe, self.seed = table, get_recipe(recipe), seed
        values = table.to_numpy(float)
        if not np.isfinite(values).all():
            holes = table.index[~np.isfinite(values).all(axis=1)]
            raise GazeError(
                f"The features of {', '.join(map(str, holes[:5]))} are not all numbers."
            )
        by_content, first_twin = _sort_by_content(values)
        self.distinct = len(np.unique(first_twin))
        self._order = by_content if self.recipe.ties == "content" else np.arange(len(table))
        # The methods label the items in `_order`. Each item takes the label of its first twin.
        self._source = np.argsort(self._order)[first_twin]
        self._members: dict[int, pd.DataFrame] = {}
        self._embedding = np.empty((len(table), 0))

    def members(self, k: int) -> pd.DataFrame:
        """Each method's labels at `k`."""
        self.check(k)
        if k not in self._members:
            found = [np.zeros(len(self.table))] * 3
            if k > 1:
                found = [
                    kmeans(self._inputs["kmeans"], k, self.recipe.kmeans_starts, self.seed),
                    fcluster(self._tree, k, "maxclust"),
                    self._spectral(k),
                ]
            labels = np.transpose([by_size(labels[self._source]) for labels in found])
            self._members[k] = pd.DataFrame(labels, self.table.index, list(METHODS))
        return self._members[k]

    def check(self, k: int) -> None:
        check_count("k", k)
        items, name = len(self.table), self.table.index.name or "item"
        if k > items:
            raise GazeError(
                f"{k} groups need at least {k} of {name} ids, but there are only {items}."
            )
        if k > self.distinct:
            raise GazeError(
                f"{k} groups cannot be formed: identical features leave only {self.distinct} "
                f"distinct {name} among {items}."
            )

    @cached_property
    def _inputs(self) -> dict[str, np.ndarray]:
        tables = {"raw": self.table, "z": standardised(self.table)}
        points = {name: table.to_numpy(float)[self._order] for name, table in tables.items()}
        return dict(zip(METHODS, (points[name] for name in self.recipe.scalings), strict=True))

    @cached_property
    def _tree(self) -> np.ndarray:
        return fastcluster.linkage_vector(self._inputs["ward"], "ward")

    @cached_property
    def _graph(self) -> tuple[sparse.csr_array, np.ndarray]:
        """The symmetrised nearest-neighbour graph, and each item's connected part."""
        points = self._inputs["spectral"]
        items = len(points)
        count = min(
            NEIGHBOURS, items, max(LEAST_NEIGHBOURS, int(items * self.recipe.neighbour_share))
        )
        nearest = KDTree(points).query(points, count)[1].ravel()
        item = np.arange(items).repeat(count)
        item, nearest = item[item != nearest], nearest[item != nearest]
        graph = sparse.csr_array((np.full(len(item), 0.5), (item, nearest)), (items, items))
        return graph + graph.T, connected_components(graph, directed=False)[1]

    def _spectral(self, k: int) -> np.ndarray:
        graph, part = self._graph
        if part.max() + 1 >= k:
            # The eigenvectors cannot say which separate parts belong together. Their positions can.
            points = (
                pd.DataFrame(self._inputs["spectral"]).groupby(part).transform("mean").to_numpy()
            )
        else:
            if self._embedding.shape[1] < k:
                self._embedding = _embed(graph, part, min(max(k, MOST_GROUPS), len(part)))
            points = self._embedding[:, :k]
        return kmeans(points, k, self.recipe.kmeans_starts, self.seed)


def _sort_by_content(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows' order by their values, and for each row the first one that is identical to it."""
    scale = np.abs(values).max(initial=0) or 1
    rounded = (values / scale).round(9)  # removes what a change of unit leaves in the last bits
    _, first, kind = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    return np.argsort(kind, kind="stable"), first[kind]


def _embed(graph: sparse.csr_array, part: np.ndarray, dimensions: int) -> np.ndarray:
    """The first eigenvectors of the normalised Laplacian, divided by the root of the degree."""
    root = np.sqrt(graph.sum(axis=1))
    normalised = sparse.diags_array(1 / root) @ graph @ sparse.diags_array(1 / root)
    # Each part has a known eigenvector. A solver would return an arbitrary mixture of those.
    known = root[:, None] * (part[:, None] == np.arange(part.max() + 1))
    known /= np.linalg.norm(known, axis=0)
    wanted = dimensions - known.shape[1]

    def deflated(vectors: np.ndarray) -> np.ndarray:
        """Eigenvalues lie within ±1, so taking 3 off puts the known ones below all others."""
        return normalised @ vectors - 3 * known @ (known.T @ vectors)

    if len(part) <= DENSE_ITEMS or 4 * wanted > len(part):
        # Items with the same neighbours give equal eigenvalues, whose vectors rounding would mix.
        nudges = np.diag(NUDGE * np.random.default_rng(0).random(len(part)))
        vectors = np.linalg.eigh(deflated(np.eye(len(part))) + nudges)[1][:, -wanted:]
    else:
        start = np.random.default_rng(0).normal(size=len(part))
        operator = LinearOperator(graph.shape, deflated, dtype=float)
        # NumPy and SciPy each bring a BLAS, and on calls this small their threads only collide.
        with threadpool_limits(1) if len(part) > THREADED_ITEMS else nullcontext():
            vectors = eigsh(
                operator, wanted, which="LA", v0=start, ncv=max(40, 3 * wanted), tol=1e-7
            )[1]
    return np.c_[known, vectors[:, ::-1]] / root[:, None]
