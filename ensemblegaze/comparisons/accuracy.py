"""How well the group of a viewer who was held out is told from their gaze."""

import numpy as np
from scipy.special import ndtri

from ..parallel import spread
from ..stats.hypothesis import ROUNDING
from ..stats.relabelling import ALPHA
from .fold_products import Cells

FOLDS = 5  # the usual number: each fold trains on four fifths of the viewers
REPEATS = 20  # each with one shuffle of the labels too. Seeds then differ by about 0.01
# These two were set on the three real studies of benchmarks/study_comparisons.py.
RIDGE = 0.03  # against products of size 1
TRUST = 0.5  # the power of each kernel's likelihood. At 1, chance picks among equally good ones
INTERCEPT = 1e3  # added to every product, so that the ridge leaves the mean alone
MOST_VIEWERS = 600  # of more, a random set is classified: the work grows with their cube
COLUMNS = ["accuracy", "low", "high", "shuffled", "chance", "viewers"]


def held_out_accuracy(cells: Cells, labels: np.ndarray, sets: np.ndarray, seed: int) -> list[float]:
    """Balanced accuracy with its 95% interval, that with shuffled labels, chance, and the viewers.

    `labels` has each viewer's group, and `sets` their set of those who share stimuli. If there are
    enough sets, each is held out whole: its viewers are measured against each other, so one who
    stayed in training would give the others away.
    """
    rng, sizes = np.random.default_rng(seed), np.bincount(labels)
    truths = np.array([[labels, rng.permutation(labels)] for _ in range(REPEATS)])
    if holds_out_sets(sets):
        blocks = np.unique(sets, return_inverse=True)[1]
        deals = [rng.permutation(blocks.max() + 1)[blocks] % FOLDS for _ in truths]
    else:
        blocks = np.arange(len(labels))
        deals = [np.lexsort((rng.random(len(labels)), labels)).argsort() % FOLDS for _ in truths]
    training = np.array([[deal != fold for fold in range(deal.max() + 1)] for deal in deals])

    def hits(repeat: int) -> np.ndarray:
        guesses = np.empty_like(truths[repeat])
        for train, products in zip(training[repeat], cells.products(training[repeat]), strict=True):
            kernels, together = _kernels(products, train), blocks[train, None] == blocks[train]
            guesses[:, ~train] = [
                _classify(kernels, own[train], train, together) for own in truths[repeat]
            ]
        return guesses == truths[repeat]

    right = np.array(spread(hits, range(REPEATS), "Classifying"))
    balanced = ((right / sizes[truths]).sum(axis=2) / len(sizes)).round(12)
    accuracy = balanced[:, 0].mean()
    # A viewer counts once, however often they were held out, and small groups count for more.
    low, high = _wilson(accuracy, len(sizes) ** 2 / (1 / sizes).sum())
    return [accuracy, low, high, balanced[:, 1].mean(), 1 / len(sizes), len(labels)]


def holds_out_sets(sets: np.ndarray) -> bool:
    """Whether there are sets for every fold, and none is so large that little would be left."""
    sizes = np.bincount(sets)
    return bool(np.count_nonzero(sizes) >= FOLDS and sizes.max() <= len(sets) / 3)


def _kernels(products: list[np.ndarray], train: np.ndarray) -> list[np.ndarray]:
    """Viewers × training viewers: each kind of product at one size."""
    kernels = [own[:, train].astype(float) for own in products]
    kernels = [own / (np.sqrt(np.mean(own[train] ** 2)) or 1) for own in kernels]
    return [own + INTERCEPT for own in kernels]


def _classify(
    kernels: list[np.ndarray], labels: np.ndarray, train: np.ndarray, together: np.ndarray
) -> np.ndarray:
    """The other viewers' labels, by kernel ridge regression with equal weight on each group.

    Each kernel's say is the likelihood of its predicting each training viewer from the rest, less
    those who are held out `together` with them.
    """
    groups, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights = (1 / (len(groups) * sizes[group]))[:, None]
    targets = np.eye(len(groups))[group] - 1 / len(groups)
    guesses, errors = [], []
    for kernel in kernels:
        inverse = np.linalg.inv(kernel[train] + np.diag(RIDGE / weights[:, 0]))
        fit = inverse @ targets
        missed = np.linalg.solve(inverse * together, fit)
        # Leaving viewers out also tips the mean against their groups, which is put right here.
        tipped = together @ (weights * targets) / (1 - together @ weights).clip(ROUNDING)
        inner = targets - missed + tipped
        # Noisy maps give timid predictions that are still right, so each is scaled to fit.
        slope = max(
            (weights * inner * targets).sum() / ((weights * inner**2).sum() + ROUNDING), ROUNDING
        )
        errors.append((weights * (targets - slope * inner) ** 2).sum() + ROUNDING)
        guesses.append(slope * kernel[~train] @ fit)
    likelihoods = (min(errors) / np.array(errors)) ** (TRUST * len(labels) / 2)
    return groups[np.tensordot(likelihoods, guesses, 1).argmax(axis=1)]


def _wilson(share: float, count: float) -> tuple[float, float]:
    z = ndtri(1 - ALPHA / 2)
    centre, margin = share * count + z**2 / 2, z * np.sqrt(share * (1 - share) * count + z**2 / 4)
    return max((centre - margin) / (count + z**2), 0), min((centre + margin) / (count + z**2), 1)
