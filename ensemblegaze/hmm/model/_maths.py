"""Scalar functions and a small matrix inverse for the kernels, which cannot call SciPy."""

import math

import numpy as np

from ...parallel import kernel

FAST = {"contract", "reassoc", "arcp", "nsz"}  # lets sums vectorise; infinities keep their meaning
LOG_TWO_PI = math.log(2 * math.pi)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(10, -1, -1))  # to 3e-13
_ROUNDER = 1.5 * 2**52  # adding it rounds to a whole number, which is left in the lowest bits


@kernel(fastmath={"contract"})
def floored_exp(x: float) -> float:
    """``exp(max(x, -300))``. Unlike the C library's, it vectorises, and it never returns 0."""
    x = x if x > -300.0 else -300.0
    power = np.float64(x * (1 / math.log(2)) + _ROUNDER)
    rest = x - (power - _ROUNDER) * math.log(2)
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    return series * np.int64((power.view(np.int64) + 1023) << 52).view(np.float64)


@kernel
def log_gamma_and_digamma(x: float) -> tuple[float, float]:
    """Stirling's series and its derivative, after stepping up to where they are accurate."""
    product, derivative = 1.0, 0.0
    while x < 10:
        product, derivative = product * x, derivative * x + product
        x += 1
    log, r = math.log(x), 1 / x
    s = r * r
    tail = r * (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188))))
    slope = s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s / 132))))
    log_gamma = (x - 0.5) * log - x + LOG_TWO_PI / 2 + tail - math.log(product)
    return log_gamma, log - r / 2 - slope - derivative / product


@kernel
def invert(matrix: np.ndarray, least_pivot: float) -> float:
    """Invert a positive definite matrix in place, and return its log determinant.

    `least_pivot` is what every pivot but the first is known to reach, were there no rounding.
    """
    size = len(matrix)
    determinant = 1.0
    for p in range(size):
        pivot = max(matrix[p, p], least_pivot) if p else matrix[p, p]
        determinant *= pivot
        matrix[p, p] = 1
        for j in range(size):
            matrix[p, j] /= pivot
        for i in range(size):
            if i != p:
                factor, matrix[i, p] = matrix[i, p], 0
                for j in range(size):
                    matrix[i, j] -= factor * matrix[p, j]
    return math.log(determinant)
