"""Simulated free viewing of drawn scenes, with planted groups of viewers and of stimuli."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import GazeError, check_count
from ..io.pictures import cached_picture
from ..study import Study

SIZE = np.array([640, 480])
OBJECTS = 4  # in each scene
LABELS = np.array(["person", "car", "dog", "cup"])
VIEWING_MS = 3000  # as in MIT1003
SACCADE_MS = 35  # about that of five degrees
MOST_FIXATIONS = 24  # more than the quickest viewer makes


def simulate(
    viewers: int = 30,
    stimuli: int = 48,
    *,
    viewer_groups: int = 3,
    stimulus_groups: int = 3,
    separation: float = 12.0,
    missing: float = 0.0,
    seed: int = 0,
) -> Study:
    """Simulate viewers who look at the objects in each scene for three seconds.

    A viewer has a pace and a tendency to stay on an object; a stimulus has a difficulty and a
    spread of its objects. These traits vary normally around the centre of each planted group.

    Parameters
    ----------
    viewers, stimuli
        How many there are of each.
    viewer_groups, stimulus_groups
        With 1, the items form a continuum. The truth is in ``fixations["viewer_group"]`` and
        ``stimuli["stimulus_group"]``.
    separation
        The distance between neighbouring groups' traits, in within-group standard deviations.
    missing
        The share of viewer × stimulus cells to leave empty.

    Examples
    --------
    >>> len(simulate(10, 12, seed=1).viewers)
    10
    """
    check_count("viewers", viewers)
    check_count("stimuli", stimuli)
    check_count("viewer_groups", viewer_groups)
    check_count("stimulus_groups", stimulus_groups)
    if not 0 <= missing < 1:
        raise GazeError(f"missing must be a share from 0 to below 1, not {missing!r}.")
    rng = np.random.default_rng(seed)
    viewer_group, (pace, staying) = _traits(viewers, viewer_groups, separation, rng)
    stimulus_group, (difficulty, spread) = _traits(stimuli, stimulus_groups, separation, rng)
    angles = rng.uniform(0, 2 * np.pi, (stimuli, 1)) + np.arange(OBJECTS) * 2 * np.pi / OBJECTS
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    centres = SIZE / 2 + directions * (125 * np.exp(0.35 * spread))[:, None, None]
    radii = rng.uniform(22, 48, (stimuli, OBJECTS, 1))

    viewer, stimulus = np.nonzero(rng.random((viewers, stimuli)) >= missing)
    shape = (len(viewer), MOST_FIXATIONS)
    typical_ms = 270 * np.exp(0.25 * (pace[viewer] + difficulty[stimulus]))
    durations = (typical_ms[:, None] * rng.lognormal(0, 0.3, shape)).round()
    onsets = (durations + SACCADE_MS).cumsum(axis=1) - durations - SACCADE_MS
    moves = rng.random(shape) > (0.4 + 0.28 * staying[viewer, None])
    steps = (
        moves * rng.integers(1, OBJECTS, shape) + np.eye(1, shape[1], dtype=int) * viewer[:, None]
    )
    cell, order = np.nonzero(onsets < VIEWING_MS)
    target = steps.cumsum(axis=1)[cell, order] % OBJECTS
    points = np.where(order[:, None] == 0, SIZE / 2, centres[stimulus[cell], target])
    points = (points + rng.normal(0, 13, points.shape)).round(1)

    viewer_ids = numbered_ids("v", viewers)
    stimulus_ids = numbered_ids("s", stimuli).rename("stimulus")
    fixations = pd.DataFrame(
        {
            "viewer": viewer_ids[viewer[cell]],
            "stimulus": stimulus_ids[stimulus[cell]],
            "x": points[:, 0],
            "y": points[:, 1],
            "onset_ms": onsets[cell, order],
            "duration_ms": durations[cell, order],
            "viewer_group": viewer_group[viewer[cell]],
        }
    )
    corners = np.concatenate([centres - radii, centres + radii], axis=-1).reshape(-1, 4).round()
    boxes = pd.DataFrame(
        {
            "stimulus": stimulus_ids.repeat(OBJECTS),
            "label": rng.choice(LABELS, len(corners)),
            "confidence": 1.0,
            **dict(zip(["x1", "y1", "x2", "y2"], corners.T, strict=True)),
            "detector": "simulated",
        }
    )
    facts = {"width": SIZE[0], "height": SIZE[1], "stimulus_group": stimulus_group}
    scenes = pd.DataFrame(facts, stimulus_ids)
    return Study.build(fixations, scenes, name="simulation", simulated=True, boxes=boxes)


def demo() -> Study:
    """The default simulation, with its scenes drawn into the cache folder."""
    study = simulate()
    assert study.boxes is not None
    rng, images = np.random.default_rng(0), []
    for corners in study.boxes[["x1", "y1", "x2", "y2"]].to_numpy(int).reshape(-1, OBJECTS, 4):
        colours = [rng.integers(30, 200) + rng.integers(0, 50, 3)]
        for _ in corners:
            grey = rng.random() < 0.2
            colours.append(np.full(3, rng.integers(256)) if grey else rng.integers(256, size=3))
        key = np.concatenate([SIZE, *corners, *colours]).tobytes()
        images.append(cached_picture(key, partial(_scene, corners, colours)))
    return replace(study, stimuli=study.stimuli.assign(image=images))


def _scene(corners: np.ndarray, colours: list[np.ndarray]) -> np.ndarray:
    """Boxes on a background, which has the first colour."""
    scene = np.full((SIZE[1], SIZE[0], 3), colours[0], np.uint8)
    for (x1, y1, x2, y2), colour in zip(corners.clip(0), colours[1:], strict=True):
        scene[y1 : y2 + 1, x1 : x2 + 1] = colour
    return scene


def _traits(
    items: int, groups: int, separation: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each item's group, and two traits, mostly within ±1, with the groups on a circle."""
    group = rng.permutation(in_groups(items, np.linspace(1.2, 0.8, groups)))
    radius = 0 if groups == 1 else separation / (2 * np.sin(np.pi / groups))
    angle = 0.6 + 2 * np.pi * group / groups
    traits = radius * np.array([np.cos(angle), np.sin(angle)]) + rng.normal(size=(2, items))
    return group, traits / (radius + 2)


def in_groups(items: int, sizes: ArrayLike) -> np.ndarray:
    """Each item's group, in order, for groups of these relative `sizes`."""
    edges = np.cumsum(np.asarray(sizes))
    return np.searchsorted(edges / edges[-1], (np.arange(items) + 0.5) / items)


def numbered_ids(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number + 1:0{len(str(count))}}" for number in range(count)])
