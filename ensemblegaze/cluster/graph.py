"""The co-association matrix as a graph: communities and cliques (EnsembleGaze, section 3.6).

Items with the same three labels are interchangeable, so each such pattern is one weighted node.
"""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..results import by_size
from .ensemble import Consensus


def communities(groups: Consensus, seed: int = 0) -> pd.Series:
    """Group the items again, as communities of a network in which the methods' votes are ties.

    Parameters
    ----------
    groups
        The result of `consensus`. Its co-association weights the ties.

    Returns
    -------
    Series
        Each item's community, numbered from 0, largest first.

    References
    ----------
    Blondel et al. (2008), Fast unfolding of communities in large networks: the Louvain method.
    """
    import networkx as nx

    pattern, sizes, together = _patterns(groups)
    weights = together * np.outer(sizes, sizes)
    np.fill_diagonal(weights, sizes * (sizes - 1) / 2)  # the pairs inside a pattern
    found = nx.community.louvain_communities(nx.from_numpy_array(weights), seed=seed)
    community = np.empty(len(sizes), int)
    for number, nodes in enumerate(found):
        community[list(nodes)] = number
    return pd.Series(by_size(community[pattern]), groups.labels.index, name="community")


def cliques(groups: Consensus, least: float = 2 / 3) -> pd.DataFrame:
    """Find the largest sets of items in which the methods put every pair together.

    Parameters
    ----------
    groups
        The result of `consensus`.
    least
        The share of the three methods that must put a pair together.

    Returns
    -------
    DataFrame
        A row for each set, largest first: its ``size``, the consensus ``group`` that holds most of
        it, that group's ``share`` of it, and its ``members``.
    """
    import networkx as nx

    pattern, _, together = _patterns(groups)
    rows = []
    for nodes in nx.find_cliques(nx.from_numpy_array(together >= least - 1e-9)):
        labels = groups.labels[np.isin(pattern, nodes)]
        shares = labels.value_counts(normalize=True).sort_index()
        rows.append((len(labels), shares.idxmax(), shares.max(), tuple(labels.index)))
    table = pd.DataFrame(rows, columns=["size", "group", "share", "members"])
    table = table.sort_values(["size", "members"], ascending=[False, True], ignore_index=True)
    return table.rename_axis("clique")


def _patterns(groups: Consensus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    votes, pattern, sizes = np.unique(
        groups.members, axis=0, return_inverse=True, return_counts=True
    )
    return pattern, sizes, 1 - cdist(votes, votes, "hamming")
