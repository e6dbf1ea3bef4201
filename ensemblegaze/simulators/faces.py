"""Simulated face recognition, with planted strategies, on a drawn face."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import GazeError, check_count
from ..io.pictures import cached_picture
from ..study import Study
from .scenes import in_groups, numbered_ids

SIZE = (320, 420)
# Each strategy has three regions (x, y), and a chain: start probabilities above transitions.
REGIONS = np.array(
    [
        [[122, 182], [198, 182], [160, 282]],  # analytic: the eyes and the mouth
        [[160, 222], [166, 188], [156, 256]],  # holistic: the middle of the face
        [[160, 284], [128, 236], [192, 236]],  # the lower face
    ]
)
CHAINS = np.array(
    [
        [[0.6, 0.3, 0.1], [0.15, 0.6, 0.25], [0.45, 0.15, 0.4], [0.45, 0.35, 0.2]],
        [[0.7, 0.2, 0.1], [0.5, 0.3, 0.2], [0.4, 0.45, 0.15], [0.45, 0.15, 0.4]],
        [[0.6, 0.2, 0.2], [0.4, 0.3, 0.3], [0.5, 0.2, 0.3], [0.5, 0.3, 0.2]],
    ]
)
TYPICAL_MS = np.array([230, 250, 330])  # in each region
REGION_SD, VIEWER_SD = 11, 3  # pixels: of fixations in a region, and of a region among viewers


def simulate_faces(
    viewers: int = 32,
    trials: int = 40,
    *,
    groups: int = 2,
    continuum: bool = False,
    effect: float = 0.0,
    seed: int = 0,
) -> Study:
    """Simulate trials of two to five fixations from an HMM for each viewer.

    Parameters
    ----------
    viewers, trials
        How many viewers there are, and how many trials each has.
    groups
        How many of three strategies are planted. The truth is in ``fixations["viewer_group"]``.
    continuum
        Place each viewer anywhere between the first two strategies instead, evenly.
    effect
        How much likelier a wrong trial is to stay in a region, at the cost of its likeliest move.
        A quarter of the trials are wrong.
    """
    for name, count in [("viewers", viewers), ("trials", trials), ("groups", groups)]:
        check_count(name, count)
    if groups > len(REGIONS) or not 0 <= effect <= 0.3:
        raise GazeError(f"groups can be 1 to 3 and effect 0 to 0.3, not {groups} and {effect}.")
    rng = np.random.default_rng(seed)
    group = rng.permutation(in_groups(viewers, np.linspace(5, 3, groups)))
    mixture = np.eye(len(REGIONS))[group]
    if continuum:
        group, lean = group * 0, rng.random(viewers)
        mixture = np.c_[lean, 1 - lean, lean * 0]
    regions = np.tensordot(mixture, REGIONS, 1) + rng.normal(0, VIEWER_SD, (viewers, 3, 2))
    chains = np.tensordot(mixture, CHAINS, 1)
    moved = np.eye(3)[(chains[:, 1:] - np.eye(3)).argmax(axis=2)]
    shift = np.insert(effect * (np.eye(3) - moved), 0, 0, axis=1)

    viewer = np.arange(viewers).repeat(trials)
    correct = rng.random(len(viewer)) < 0.75
    thresholds = (chains[viewer] + shift[viewer] * ~correct[:, None, None]).cumsum(axis=2)[..., :-1]
    states = np.full((len(viewer), 5), -1)
    for t in range(states.shape[1]):
        rows = thresholds[np.arange(len(viewer)), states[:, t - 1] + 1]
        states[:, t] = (rng.random((len(viewer), 1)) > rows).sum(axis=1)
    trial, place = np.nonzero(np.arange(5) < rng.integers(2, 6, (len(viewer), 1)))
    state = states[trial, place]
    points = rng.normal(regions[viewer[trial], state], REGION_SD).round(1)
    fixations = pd.DataFrame(
        {
            "viewer": numbered_ids("v", viewers)[viewer[trial]],
            "stimulus": "face",
            "trial": numbered_ids("", trials)[trial % trials],
            "x": points[:, 0],
            "y": points[:, 1],
            "duration_ms": (TYPICAL_MS[state] * rng.lognormal(0, 0.25, len(state))).round(),
            "correct": correct[trial],
            "viewer_group": group[viewer[trial]],
        }
    )
    face = pd.DataFrame([SIZE], ["face"], ["width", "height"])
    return Study.build(fixations, face, name="faces", simulated=True, trial_start_known=False)


def demo() -> Study:
    """Two strategies, with wrong trials that linger, on a face drawn into the cache folder."""
    import cv2

    face = np.full((SIZE[1], SIZE[0]), 245, np.uint8)
    shapes = [((160, 205), (104, 140), 110), ((160, 220), (92, 125), 215)]  # hair and skin
    for x in (120, 200):
        shapes += [((x, 160), (22, 3), 110), ((x, 182), (19, 9), 255), ((x, 182), (7, 7), 60)]
    shapes += [((160, 226), (7, 22), 195), ((160, 244), (16, 7), 185), ((160, 284), (30, 8), 150)]
    for centre, radii, grey in shapes:
        cv2.ellipse(face, centre, radii, 0, 0, 360, [grey], cv2.FILLED, cv2.LINE_AA)
    study = simulate_faces(effect=0.2)
    return replace(
        study, stimuli=study.stimuli.assign(image=cached_picture(face.tobytes(), face.copy))
    )
