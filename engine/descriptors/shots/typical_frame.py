"""The frame that stands for a shot."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.shots.frames import Frames, Pictures

SAMPLES = 31  # frames from which a shot's usual look is taken
EDGE = 0.5  # seconds, or a quarter of a shorter shot
EDGE_COST, BLUR_COST = 2.0, 4.0  # where being as unusual as the shot's median frame costs up to 1


def typical_frame(times: NDArray[np.float64], pictures: Pictures, candidates: Sequence[int]) -> int:
    """Of some frames of one shot, the best for its tile: like the rest, sharp, and away from both ends.

    `times` and `pictures` are the shot's, without its transitions, and `candidates` count from its first frame.
    """
    samples = np.unique(np.linspace(0, len(times) - 1, SAMPLES).round().astype(int))
    chosen = np.union1d(samples, candidates)
    frames, is_sample = Frames(times[chosen], pictures[chosen]), np.isin(chosen, samples)

    oddness = np.abs(frames.cells - np.median(frames.cells[is_sample], axis=0)).mean(axis=(1, 2, 3))
    oddness /= np.median(oddness[is_sample]) + 1
    # Blur, darkness and glare all take detail away. More than the usual earns nothing, since noise is detail too.
    detail = np.array([np.abs(frames.band(frame)).mean() for frame in range(len(frames))])
    blur = np.maximum(1 - (detail + 0.1) / (np.quantile(detail[is_sample], 0.8) + 0.1), 0)
    inset, length = np.minimum(frames.times - times[0], times[-1] - frames.times), times[-1] - times[0] + 1e-6
    edginess = np.maximum(1 - inset / min(EDGE, length / 4), 0)

    costs = oddness + BLUR_COST * blur + EDGE_COST * edginess - 0.2 * inset / length
    return candidates[int(costs[chosen.searchsorted(candidates)].argmin())]
