"""How alike viewers are, worked out anew for each fold so that held-out viewers teach nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..features.effects import means_by
from ..stats.hypothesis import ROUNDING
from ..stats.patterns import layout_products


@dataclass(frozen=True)
class Cells:
    """Each viewer's mean on each layout, sorted by layout."""

    viewer: np.ndarray
    layout: np.ndarray
    how: np.ndarray  # cells × measures, which may be NaN
    where: np.ndarray  # cells × the map's coefficients
    raw: np.ndarray  # viewers × viewers: the maps' products, summed over the layouts of both

    @classmethod
    def of(
        cls, viewer: np.ndarray, layout: np.ndarray, how: np.ndarray, where: np.ndarray
    ) -> "Cells":
        """From trials. Viewers are numbered from 0, with none missing."""
        count, layout = viewer.max() + 1, np.unique(layout, return_inverse=True)[1]
        cells, cell = np.unique(layout * count + viewer, return_inverse=True)
        means = pd.DataFrame(how).groupby(cell).mean().to_numpy()
        (layout, viewer), where = np.divmod(cells, count), means_by(cell, where)
        return cls(viewer, layout, means, where, layout_products(viewer, layout, where, count))

    def products(self, training: np.ndarray) -> Iterator[list[np.ndarray]]:
        """For each row of the mask folds × viewers, three tables of viewers × viewers.

        They are of the measures, of the pooled maps, and of the maps layout by layout, all as
        departures from what is usual on each layout. That comes from the training viewers or, on a
        layout that none of them saw, from those who did.
        """
        layouts = self.layout[-1] + 1
        seen = self._table(np.ones(len(self.viewer)))
        norms = training[:, self.viewer] | (training @ seen == 0)[:, self.layout]
        usual = np.empty((len(training), layouts, self.where.shape[1]), np.float32)
        pull = np.empty(norms.shape, np.float32)
        starts = np.searchsorted(self.layout, np.arange(layouts + 1))
        for layout, cells in enumerate(map(slice, starts[:-1], starts[1:])):
            maps, norm = self.where[cells], norms[:, cells]
            usual[:, layout] = (norm / norm.sum(axis=1, keepdims=True, dtype=np.float32)) @ maps
            means = usual[:, layout]
            pull[:, cells] = means @ maps.T - (means**2).sum(axis=1, keepdims=True) / 2
        met, own_maps = seen.sum(axis=1, keepdims=True), means_by(self.viewer, self.where)
        for train, norm, means, pulled in zip(training, norms, usual, pull, strict=True):
            measures, pooled = self._measures(train, norm), own_maps - seen @ means / met
            half = self._table(pulled) @ seen.T
            each = (self.raw - half - half.T) / np.sqrt(met * met.T)
            yield [measures @ measures.T, pooled @ pooled.T, each]

    def _measures(self, train: np.ndarray, norm: np.ndarray) -> np.ndarray:
        """Viewers × measures: the mean departure from the cells in `norm`, in training SDs."""
        columns = []
        for values in self.how.T:
            valid = np.isfinite(values)
            values, sizes = np.where(valid, values, 0), np.bincount(self.layout, valid & norm)
            usual = np.bincount(self.layout, values * norm) / sizes.clip(1)
            valid &= sizes[self.layout] > 0
            own = np.bincount(self.viewer, (values - usual[self.layout]) * valid)
            own = own / np.bincount(self.viewer, valid).clip(1)
            spread = own[train].std()
            columns.append(own / (spread if spread > ROUNDING * np.abs(usual).max() else np.inf))
        return np.column_stack(columns)

    def _table(self, values: np.ndarray) -> np.ndarray:
        """Viewers × layouts, with 0 for a missing cell."""
        table = np.zeros((self.viewer.max() + 1, self.layout[-1] + 1), np.float32)
        table[self.viewer, self.layout] = values
        return table
