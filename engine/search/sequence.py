"""Sequences of any length (thesis §6.5), in time that is linear in key-frames."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.search.fusion import Scores
from shotfind.engine.store.snapshot import Rows

_SLACK = 0.05  # seconds: at 29.97 frames a second, key-frames are not exactly a second apart


def chain(
    steps: Sequence[Scores],
    times: NDArray[np.float64],
    videos: tuple[Rows, Rows],
    within: tuple[float, float],
) -> tuple[Scores, list[NDArray[np.int32]]]:
    """The mean score of the best sequence from each row, and for each later step, every row's successor."""
    best, successors = steps[-1], []
    for scores in reversed(steps[:-1]):
        onward, successor = np.full(len(times), -np.inf, np.float32), np.zeros(len(times), np.int32)
        _best_successors(best, times, *videos, within[0] - _SLACK, within[1] + _SLACK, onward, successor)
        onward += scores
        best = onward
        successors.append(successor)
    return best / np.float32(len(steps)), successors[::-1]


@njit(cache=True, nogil=True)
def _best_successors(
    scores: Scores,
    times: NDArray[np.float64],
    first_rows: Rows,
    end_rows: Rows,
    least: float,
    most: float,
    out: Scores,
    successor: NDArray[np.int32],
) -> None:
    """A sliding maximum: `queue[head:tail]` holds the window's rows that no later one beats."""
    queue = np.empty(np.max(end_rows - first_rows), np.int32)
    for video in range(len(first_rows)):
        head = tail = 0
        entering, end = first_rows[video], end_rows[video]
        for row in range(first_rows[video], end):
            while entering < end and times[entering] - times[row] <= most:
                while tail > head and scores[queue[tail - 1]] < scores[entering]:
                    tail -= 1
                queue[tail] = entering
                tail += 1
                entering += 1
            while head < tail and (queue[head] <= row or times[queue[head]] - times[row] < least):
                head += 1
            if head < tail:
                out[row], successor[row] = scores[queue[head]], queue[head]
