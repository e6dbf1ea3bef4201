import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from ensemblegaze.features.maps import smoothed_maps


@pytest.mark.parametrize("sigma", [0.05, 1.2, (0.7, 3), 30])
def test_the_blur_is_scipys(sigma):
    places = np.random.default_rng(0).random((50, 2))
    counts = np.histogram2d(*places.T[::-1], (5, 12), [(0, 1), (0, 1)])[0]
    [ours] = smoothed_maps(places, np.zeros(50, int), (5, 12), sigma)
    np.testing.assert_allclose(ours, gaussian_filter(counts, sigma), atol=1e-12)
