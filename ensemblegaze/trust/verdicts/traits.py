"""What a high and a low value of each measure look like, in a reader's words."""

import numpy as np
import pandas as pd

from ...words import listed, plain

MOST_TRAITS = 3  # in one sentence
TRAITS = {
    "count": ("more fixations", "fewer fixations"),
    "first_onset": ("a later first fixation", "an earlier first fixation"),
    "total_duration": ("more time in fixations", "less time in fixations"),
    "mean_duration": ("longer fixations", "shorter fixations"),
    "log_duration": ("longer fixations", "shorter fixations"),
    "duration_variance": ("more variable fixation durations", "more even fixation durations"),
    "log_duration_sd": ("more variable fixation durations", "more even fixation durations"),
    "amplitude": ("longer saccades", "shorter saccades"),
    "dispersion": ("more widely spread fixations", "more closely gathered fixations"),
    "centre_distance": ("gaze further from the centre", "gaze nearer the centre"),
    "ambient_focal": (
        "more focal viewing (long fixations with short saccades)",
        "more ambient viewing (short fixations with long saccades)",
    ),
    "mean_x": ("gaze further to the right", "gaze further to the left"),
    "mean_y": ("gaze lower down", "gaze higher up"),
    "first_x": ("a start further to the right", "a start further to the left"),
    "first_y": ("a start lower down", "a start higher up"),
    "spread_x": ("a wider horizontal spread", "a narrower horizontal spread"),
    "spread_y": ("a wider vertical spread", "a narrower vertical spread"),
    "step_x": ("longer horizontal saccades", "shorter horizontal saccades"),
    "step_y": ("longer vertical saccades", "shorter vertical saccades"),
    "slant_x_y": (
        "gaze along the diagonal from top left to bottom right",
        "gaze along the diagonal from bottom left to top right",
    ),
    "turn_x_y": ("more clockwise scanning", "more anticlockwise scanning"),
    "mean_duration_ms": ("longer fixations", "shorter fixations"),
    "first_duration_ms": ("a longer first fixation", "a shorter first fixation"),
    "spread_duration_ms": ("more variable fixation durations", "more even fixation durations"),
}


def traits(values: pd.Series, least: float, own_names: bool = False) -> str:
    """The measures that reach `least` in size, or nothing. `own_names` are a user's columns.

    >>> traits(pd.Series({"count": -0.9, "amplitude": 0.6, "dispersion": 0.1}), 0.5)
    'fewer fixations and longer saccades'
    """
    strong = values[values.abs() >= least].sort_values(key=np.abs, ascending=False)
    words = []
    for name, value in strong.items():
        if name in TRAITS:
            words.append(TRAITS[name][int(value < 0)])
        elif own_names:
            words.append(f"{'lower' if value < 0 else 'higher'} {plain(name)}")
    return listed(list(dict.fromkeys(words))[:MOST_TRAITS]) if words else ""
