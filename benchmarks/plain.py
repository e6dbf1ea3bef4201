"""The paper's E2 scripted plainly with pandas, scikit-learn and SciPy: a peer and an oracle."""

import warnings

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn import cluster, metrics, preprocessing

STATISTICS = ["sum", "mean", "median", "std", "var"]
INDICES = [metrics.silhouette_score, metrics.davies_bouldin_score, metrics.calinski_harabasz_score]


def features(fixations, item, time_unit_ms=1):
    times = fixations[["onset_ms", "duration_ms"]] / time_unit_ms
    paths = times.groupby([fixations["viewer"], fixations["stimulus"]])["onset_ms"]
    variables = [paths.size(), paths.min(), times["duration_ms"].set_axis(fixations[item])]
    return pd.concat([v.groupby(level=item).agg(STATISTICS) for v in variables], axis=1).to_numpy()


def members(points, k, starts, scaled=None):
    spectral = cluster.SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    with warnings.catch_warnings(action="ignore"):  # of a graph in several parts
        return [
            cluster.KMeans(k, n_init=starts, random_state=0).fit_predict(
                points if scaled is None else scaled
            ),
            cluster.AgglomerativeClustering(k).fit_predict(points),
            spectral.fit_predict(points),
        ]


def sweep(points, starts):
    return np.array(
        [
            [index(points, labels) for index in INDICES]
            for k in range(2, 11)
            for labels in members(points, k, starts)
        ]
    )


def consensus(points, k, starts):
    votes = members(points, k, starts, preprocessing.scale(points))
    together = sum(labels[:, None] == labels for labels in votes) / 3
    return votes, fcluster(linkage(squareform(1 - together), "average"), k, "maxclust")
