"""One score for each video, from the neighbours of the query's key-frames (LxTube §III.A).

Every function takes the pairs as three arrays: each pair's video, its query key-frame (0 to N − 1), and its
similarity by eq. 2.
"""

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]
Scores = NDArray[np.float64]


def weighted_sum(videos: Indexes, similarities: Scores) -> tuple[Indexes, Scores]:
    """Eq. 2: the videos that have pairs, and the sum over all the pairs of each."""
    paired, groups = np.unique(videos, return_inverse=True)
    return paired, np.bincount(groups, similarities).astype(np.float64)


def time_weight(gaps: Indexes, key_frames: int) -> Scores:
    """Eq. 3: 1 from one query key-frame to the next, and less for each that is skipped."""
    return (key_frames + 1 - gaps) / key_frames


def best_pairs(videos: Indexes, frames: Indexes, similarities: Scores) -> Indexes:
    """The best pair of each query key-frame to each video, in order of video and then key-frame.

    An edge's weight depends on its ends' key-frames and its head's similarity alone, so a longest path
    passes through no other pair.
    """
    order = np.lexsort((-similarities, frames, videos))
    firsts: NDArray[np.bool_] = (np.diff(videos[order], prepend=-1) != 0) | (np.diff(frames[order], prepend=-1) != 0)
    return order[firsts]


def next_neighbour_paths(
    videos: Indexes, frames: Indexes, similarities: Scores, key_frames: int
) -> tuple[Indexes, Scores]:
    """Fig. 5: the longest path of each video, when a pair leads only to the next key-frame that has any."""
    path = best_pairs(videos, frames, similarities)
    paired, firsts, counts = np.unique(videos[path], return_index=True, return_counts=True)
    travelled = np.cumsum(similarities[path] * time_weight(np.diff(frames[path], prepend=0), key_frames))
    onward = np.repeat(travelled[firsts + counts - 1], counts) - travelled  # to the video's last pair
    return paired, np.maximum.reduceat(similarities[path] + onward, firsts)  # a path may start at any pair


def base_paths(videos: Indexes, frames: Indexes, similarities: Scores, key_frames: int) -> tuple[Indexes, Scores]:
    """Fig. 4: the longest path of each video, when a pair leads to those of every later key-frame.

    The graph has no cycles, so one pass in the query's order does the work of Bellman-Ford.
    """
    paired, groups = np.unique(videos, return_inverse=True)
    best = np.full((len(paired), key_frames), -1.0)  # -1: no pair
    np.maximum.at(best, (groups, frames), similarities)
    longest = np.full(best.shape, -np.inf)  # of the paths that end at each key-frame
    for frame in range(key_frames):
        edges = best[:, frame, None] * time_weight(frame - np.arange(frame), key_frames)
        onward = np.max(longest[:, :frame] + edges, axis=1, initial=-np.inf)
        longest[:, frame] = np.where(best[:, frame] < 0, -np.inf, np.maximum(best[:, frame], onward))
    return paired, longest.max(axis=1)
