"""Ranking by sketched edges (thesis §6.1)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from shotfind.engine.descriptors.edges import histogram
from shotfind.engine.search.query import Edge


def edge_scores(histograms: NDArray[np.uint8], edges: Sequence[Edge], out: NDArray[np.float32]) -> None:
    l1_scores(histograms, edges, out)
    out /= 500


def l1_scores(histograms: NDArray[np.uint8], edges: Sequence[Edge], out: NDArray[np.float32]) -> None:
    starts = np.concatenate([edge[:-1] for edge in edges]).astype(float)
    steps = np.concatenate([edge[1:] for edge in edges]) - starts
    points = (starts[:, None] + steps[:, None] * ((np.arange(32) + 0.5) / 32)[:, None]).reshape(-1, 2)
    angles, lengths = np.arctan2(steps[:, 1], steps[:, 0]), np.hypot(*steps.T) / 32
    _l1(histograms, histogram(points[:, 0], points[:, 1], angles.repeat(32), lengths.repeat(32)), out)


@njit(cache=True, nogil=True)
def _l1(histograms: NDArray[np.uint8], query: NDArray[np.uint8], out: NDArray[np.float32]) -> None:
    for row in range(len(histograms)):
        total = np.int32(0)
        for i in range(len(query)):
            total = np.int32(total + abs(np.int32(np.int32(histograms[row, i]) - np.int32(query[i]))))
        out[row] = -total
