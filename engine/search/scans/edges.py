"""How well each key-frame's edges fit sketched ones (thesis §6.1)."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.edges import (
    HISTOGRAM,
    HISTOGRAM_BINS,
    LINE_BINS,
    LINES,
    STEPS_PER_NAT,
    STRAY,
    Pieces,
    histogram,
    line_map,
)
from shotfind.engine.search.query.query import Edge

_PIECE_LENGTH = 0.1  # long enough to smooth the stairs of a line drawn on terminal cells
_MAX_PIECES = 32  # for each edge
TRUST = 1.5  # independent observations in an edge that crosses the picture


def edge_scores(histograms: NDArray[np.uint8], edges: Sequence[Edge], out: NDArray[np.float32]) -> None:
    """The log-likelihood ratio, in nats, that these edges were drawn from each key-frame's long lines."""
    weights = line_map(pieces(edges)) * TRUST
    # 16-bit weights let the processor multiply and add sixteen bins at once.
    unit = max(float(weights.max()), 1.0) / 2**14
    whole = np.rint(weights / unit).astype(np.int16)
    _weighted_sums(histograms, whole, unit / STEPS_PER_NAT, math.log(STRAY) * unit * int(whole.sum()), out)


def l1_scores(histograms: NDArray[np.uint8], edges: Sequence[Edge], out: NDArray[np.float32]) -> None:
    """Minus the L1 distance from the sketch's histogram to each key-frame's (thesis §6.1)."""
    _l1(histograms, histogram(pieces(edges)), out)


def pieces(edges: Sequence[Edge]) -> Pieces:
    """The sketch in the form that a key-frame's edge pixels have."""
    return Pieces(*np.hstack([_cut(edge) for edge in edges]).astype(np.float32))


def _cut(edge: Edge) -> NDArray[np.float64]:
    """(4, pieces): the edge in equal steps. Their errors are correlated, so in all they weigh √length."""
    points = np.array([complex(x - 0.5, y - 0.5) for x, y in edge])
    travelled = np.cumsum(np.abs(np.diff(points, prepend=points[0])))
    count = min(int(travelled[-1] / _PIECE_LENGTH) + 1, _MAX_PIECES)
    ends = np.interp(np.linspace(0, travelled[-1], count + 1), travelled, points)
    middles = (ends[1:] + ends[:-1]) / 2
    weights = np.full(count, math.sqrt(travelled[-1]) / count)
    return np.array([middles.real, middles.imag, np.angle(np.diff(ends)), weights])


@njit(cache=True, nogil=True)
def _weighted_sums(
    histograms: NDArray[np.uint8],
    weights: NDArray[np.int16],
    scale: float,
    base: float,
    out: NDArray[np.float32],
) -> None:
    for row in range(len(histograms)):
        total = np.int32(0)
        for i in range(LINE_BINS):
            total = np.int32(total + np.int32(histograms[row, LINES, i]) * np.int32(weights[i]))
        out[row] = total * scale + base


@njit(cache=True, nogil=True)
def _l1(histograms: NDArray[np.uint8], query: NDArray[np.uint8], out: NDArray[np.float32]) -> None:
    for row in range(len(histograms)):
        total = np.int32(0)
        for i in range(HISTOGRAM_BINS):
            total = np.int32(total + abs(np.int32(np.int32(histograms[row, HISTOGRAM, i]) - np.int32(query[i]))))
        out[row] = -total
