"""Place items by patterns that differ from layout to layout, such as viewers by their maps.

Two items are alike if they depart from the rest in the same way, whichever way that is on each
layout. So the product of their departures is averaged over the layouts that both met, and the
leading eigenvectors of those products place the items.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import eigh

from ..effects import means_by, summing
from ..reliability import FLIPS, Directions, against_chance, score_names

LEAST_ITEMS = 4  # on a layout: with fewer, centring them leaves no product free to vary
MOST_REFERENCES = 500  # of more items, a random set of this size defines the directions
MOST_DIRECTIONS = 5  # enough to hold six groups
RELIABLE = 0.01  # the p up to which a later direction counts; several are tried
BLOCK = 2**23  # numbers in one dense block of items × (layout, value)
ROUNDING = 1e-4  # of a value: smaller departures are what single precision leaves of none
REFINEMENTS = 3  # of each direction, for the pairs that share few layouts or none


@dataclass(frozen=True)
class Patterns:
    """A vector for each cell: an item on a layout. The cells are sorted by layout."""

    ids: pd.Index
    item: np.ndarray
    layout: np.ndarray
    values: np.ndarray  # cells × anything, less the layout's mean

    @classmethod
    def of(
        cls, ids: pd.Index, item: np.ndarray, layout: np.ndarray, values: np.ndarray
    ) -> "Patterns":
        """Average the rows of each cell, and take each layout's mean away."""
        cells, cell = np.unique(layout.astype(np.int64) * len(ids) + item, return_inverse=True)
        layout, item = np.divmod(cells, len(ids))
        values = means_by(cell, values)
        rounding = ROUNDING * np.abs(values[:1]).max(initial=0)
        values -= means_by(layout, values)[layout]
        if max(values.max(initial=0), -values.min(initial=0)) < rounding:
            values[:] = 0
        return cls(ids, item, layout, values).on(np.bincount(layout) >= LEAST_ITEMS)

    def on(self, layouts: np.ndarray) -> "Patterns":
        """The cells on the layouts that a mask keeps."""
        keep = layouts[self.layout]
        if keep.all():
            return self
        return Patterns(self.ids, self.item[keep], self.layout[keep], self.values[keep])

    @cached_property
    def references(self) -> np.ndarray:
        """The items that all are compared with: every one, unless they are very many."""
        return np.sort(np.random.default_rng(0).permutation(len(self.ids))[:MOST_REFERENCES])

    @cached_property
    def shared(self) -> np.ndarray:
        """Items × references: the layouts that both met. An item shares none with itself."""
        seen = self._by_layout(np.ones(len(self.item)))
        counts = seen @ seen[self.references].T.toarray()
        counts[self.references, np.arange(len(self.references))] = 0
        return counts

    @cached_property
    def products(self) -> np.ndarray:
        """Items × references: the mean product over the layouts that both met, or 0.

        An item's product with itself is mostly noise, and is left out.
        """
        sums = np.zeros(self.shared.shape)
        for block in self._blocks():
            sums += block.reshape(len(block), -1) @ self._of_references(block).T
        own = np.einsum("ij,ij->i", self.values, self.values)
        pull = self._by_layout(centring_pull(self.layout, own, own))
        seen = self._by_layout(np.ones(len(own)))
        sums += pull @ seen[self.references].T.toarray() + seen @ pull[self.references].T.toarray()
        return np.where(self.shared > 0, sums / self.shared.clip(1), 0)

    def components(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Items × `count` scores, each scaled to its true spread, and their eigenvalues.

        Each is fitted to the pairs that are known, and taken out before the next. Eigenvectors
        alone would repeat a direction for each list of an incomplete design.
        """
        left, weights, references = self.products.copy(), self._weights, self.references
        scores, sizes = np.zeros((len(left), count)), np.zeros(count)
        for number in range(count):
            weighted = left * weights
            sizes[number], basis = _leading(weighted[references])
            if sizes[number] <= 0:
                break
            basis = basis * np.sqrt(sizes[number])
            for _ in range(REFINEMENTS):
                # Without a floor, one item could be blown up to fit its own row of noise.
                energy = (weights @ basis**2).clip(weights.mean(axis=1) * (basis @ basis) / 2)
                scores[:, number] = weighted @ basis / energy.clip(1e-300)
                basis = (basis + scores[references, number]) / 2
            left -= np.outer(scores[:, number], basis)
        return scores, sizes

    def directions(self) -> tuple[Directions, float]:
        """The directions that stand above chance, at least one, and the p of the first."""
        if not self.shared.any():
            return self.named(np.empty((len(self.ids), 0)), np.empty(0)), 1.0
        scores, sizes = self.components(min(MOST_DIRECTIONS, max(len(self.ids) - 2, 1)))
        chance = self._largest_by_chance(np.random.default_rng(0))
        edge, p = chance.mean(), against_chance(sizes, chance)
        if not (edge > 0 and sizes[0] > 0):
            return self.named(scores[:, :0], np.empty(0)), 1.0
        count = max(1, np.cumprod(p <= RELIABLE).sum())
        # Noise lifts an eigenvalue θ to θ + edge² / 4θ (Baik, Ben Arous and Péché, 2005).
        lifted = (sizes[:count] / edge).clip(1)
        ratio = (lifted + np.sqrt(lifted**2 - 1)) ** 2 - 1
        return self.named(scores[:, :count], ratio), float(p[0])

    def scores(self, count: int) -> pd.DataFrame:
        """The first `count` directions, whether or not they stand above chance."""
        return self.named(self.components(count)[0], np.zeros(count)).scores

    def named(self, scores: np.ndarray, signal_to_noise: np.ndarray) -> Directions:
        """Scores as standardised directions, of the items that could be compared with another."""
        compared = self.shared.any(axis=1)
        used = (
            scores[compared].std(axis=0) > 0 if compared.any() else np.zeros(scores.shape[1], bool)
        )
        scores = scores[compared][:, used]
        if scores.size:
            scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
            scores *= np.where((scores**3).sum(axis=0) < 0, -1, 1)  # signs are arbitrary
        names = score_names(used.sum())
        table = pd.DataFrame(scores, self.ids[compared], names)
        return Directions(table, pd.Series(signal_to_noise[used], names), pd.DataFrame())

    def slopes(self, score: pd.Series) -> np.ndarray:
        """Layouts × values: how a cell's vector changes with each unit of its item's score."""
        weights, energy = self.contrast(score)
        weights = weights / np.where(energy > 0, energy, np.inf)[self.layout]
        return summing(self.layout, weights.astype(self.values.dtype)) @ self.values

    def signal(self, score: pd.Series) -> np.ndarray:
        """For each layout, the sum of squares that a score explains, less what noise adds to it."""
        weights, energy = self.contrast(score)
        own = np.bincount(self.layout, weights**2 * np.einsum("ij,ij->i", self.values, self.values))
        return (self.slopes(score) ** 2).sum(axis=1) * energy - own / energy.clip(1e-12)

    def contrast(self, score: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's score, centred on its layout, and each layout's sum of their squares."""
        own = pd.Series(score.reindex(self.ids).to_numpy(float)[self.item])
        centred = (own - own.groupby(self.layout).transform("mean")).fillna(0).to_numpy()
        return centred, np.bincount(self.layout, centred**2)

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.shared / max(self.shared.max(), 1)

    def _largest_by_chance(self, rng: np.random.Generator) -> np.ndarray:
        """The first eigenvalue with each cell's sign flipped at random, which keeps its size."""
        place = np.full(len(self.ids), -1)
        place[self.references] = np.arange(len(self.references))
        keep = place[self.item] >= 0
        few = replace(self, ids=self.ids[self.references], item=place[self.item][keep])
        few = replace(few, layout=self.layout[keep], values=self.values[keep])
        sums = np.zeros((FLIPS, len(few.ids), len(few.ids)))
        for block in few._blocks():
            signs = rng.choice(np.array([-1, 1], np.float32), (FLIPS, *block.shape[:2]))
            if len(block) < block.shape[2]:  # few items: flipping their products is quicker
                products = block.swapaxes(0, 1) @ block.transpose(1, 2, 0)
                for total, flip in zip(sums, signs, strict=True):
                    total += np.einsum("is,sij,js->ij", flip, products, flip)
            else:
                for total, flip in zip(sums, signs, strict=True):
                    flipped = (block * flip[..., None]).reshape(len(block), -1)
                    total += flipped @ flipped.T
        sums *= (1 - np.eye(len(few.ids))) / max(self.shared.max(), 1)
        return np.array([_leading(total)[0] for total in sums])

    def _blocks(self) -> Iterator[np.ndarray]:
        """Items × some layouts × values, with 0 for a missing cell, until all layouts are done."""
        width = self.values.shape[1]
        column = np.cumsum(np.diff(self.layout, prepend=self.layout[:1]) > 0)
        block_of, column = np.divmod(column, max(1, BLOCK // (len(self.ids) * width)))
        for cells in np.split(np.arange(len(column)), np.flatnonzero(np.diff(block_of)) + 1):
            if len(cells):
                block = np.zeros((len(self.ids), column[cells[-1]] + 1, width), self.values.dtype)
                block[self.item[cells], column[cells]] = self.values[cells[0] : cells[-1] + 1]
                yield block

    def _of_references(self, block: np.ndarray) -> np.ndarray:
        flat = block.reshape(len(block), -1)
        return flat if len(self.references) == len(block) else flat[self.references]

    def _by_layout(self, values: np.ndarray) -> sparse.csr_array:
        shape = (len(self.ids), self.layout.max(initial=0) + 1)
        return sparse.csr_array((values, (self.item, self.layout)), shape)


def centring_pull(
    layout: np.ndarray, energy: np.ndarray, own: np.ndarray, weight: np.ndarray | int = 1
) -> np.ndarray:
    """What to add to a cell's products with the other cells of its layout.

    Each cell pulled the layout's mean towards itself, so all others seem to depart from it. That is
    undone as in the U-centring of Székely and Rizzo (2014). `energy` is the square of a cell's
    departure, and `own` its product with the cell's score, which is `weight` times that departure.
    """
    others = np.bincount(layout)[layout] - 1
    mean_energy = np.bincount(layout, energy)[layout] / others.clip(1)
    return (own - weight * mean_energy / 2) / (others - 1).clip(1)


def _leading(matrix: np.ndarray) -> tuple[float, np.ndarray]:
    last = len(matrix) - 1
    values, vectors = eigh(matrix, subset_by_index=[last, last], check_finite=False)
    return values[0], vectors[:, 0]
