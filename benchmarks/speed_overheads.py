"""Where we keep code of our own in place of a library's: what the library would cost."""

import math
from functools import partial

import numpy as np
from sklearn import metrics

import ensemblegaze as eg
from ensemblegaze.hmm.model._maths import FAST, floored_exp
from ensemblegaze.parallel import kernel

from .harness import TODAY, Case, timed

SCORES = {
    "kappa": metrics.cohen_kappa_score,
    "mcc": metrics.matthews_corrcoef,
    "ari": metrics.adjusted_rand_score,
    "nmi": metrics.normalized_mutual_info_score,
}


@kernel(fastmath=FAST)
def our_exp(values, out):
    for n in range(len(values)):
        out[n] = floored_exp(values[n])
    return out


@kernel(fastmath=FAST)
def library_exp(values, out):
    for n in range(len(values)):
        out[n] = math.exp(max(values[n], -300.0))
    return out


def in_new_python(code):
    return timed(TODAY, "-c", code).output


def cases():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=1000)
    labels = np.where(rng.random(1000) < 0.7, truth, rng.integers(4, size=1000))
    yield Case(
        "κ, MCC, ARI and NMI of 1,000 labels",
        "scikit-learn",
        lambda: eg.agreement(labels, truth)[list(SCORES)].tolist(),
        lambda: [score(truth, labels) for score in SCORES.values()],
        np.testing.assert_allclose,
        2,
    )
    start = "import ensemblegaze as eg; eg.agreement; a = [0, 0, 1]; "
    theirs = "import sklearn.metrics; print(sklearn.metrics.adjusted_rand_score(a, a))"
    yield Case(
        "The first ARI in a new Python",
        "scikit-learn",
        partial(in_new_python, start + "print(eg.agreement(a, a)['ari'])"),
        partial(in_new_python, start + theirs),
        np.testing.assert_equal,
        1,
    )
    values = -rng.exponential(20, 40_000)
    pair = (partial(work, values, np.empty_like(values)) for work in (our_exp, library_exp))
    yield Case("The HMM kernels' `exp`", "the C library's", *pair, np.testing.assert_allclose, 2)
