"""Dot products with the high four bits of every embedding."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search.scans import scan

_MIDDLE = 7.5  # the nibble that stands for zero; a nibble's step is 16 levels
_PLAIN_SCANS = 8  # at a million rows, numba takes as long to load as it saves in this many scans
_ROWS_AT_ONCE = 1024
_STREAMS = 4  # parts of a plane that are read in turn: each is prefetched, which makes the scan 1.5 times as fast
_scans = count()


def estimate_products(
    high: NDArray[np.uint8], scale: NDArray[np.float32], vector: NDArray[np.float32]
) -> NDArray[np.float32]:
    """About `embedding.products`, for every row."""
    # A row's nibbles, less the middle, have a norm below 8 * sqrt(width), so with this gain sums fit 16 bits.
    gain = 30_000 / (8 * np.sqrt(len(vector)) * max(float(np.linalg.norm(vector)), 1e-12))
    weights = np.rint(vector * gain).astype(np.int16)
    start = -round(_MIDDLE * int(weights.sum()))
    sums = compiled_sums() if "numba" in sys.modules or next(_scans) >= _PLAIN_SCANS else plain_sums

    def score(rows: slice, out: NDArray[np.float32]) -> None:
        sums(high[rows], weights, start, out)
        out *= scale[rows]
        out *= np.float32(16 / gain)

    return scan(score, len(high))


def plain_sums(plane: NDArray[np.uint8], weights: NDArray[np.int16], start: int, out: NDArray[np.float32]) -> None:
    """Each row's nibbles times the weights, plus `start`. It spares a search from a cold shell loading numba."""
    front, back = np.split(weights.astype(np.float32), 2)
    # The upper nibble is (byte - lower) / 16.
    byte_weights, lower_weights = back / 16, front - back / 16
    widened = np.empty((_ROWS_AT_ONCE, plane.shape[1]), np.float32)
    out[:] = start
    for first in range(0, len(plane), _ROWS_AT_ONCE):
        rows = plane[first : first + _ROWS_AT_ONCE]
        for values, factors in ((rows, byte_weights), (rows & 15, lower_weights)):
            widened[: len(rows)] = values
            out[first : first + len(rows)] += np.dot(widened[: len(rows)], factors)


@cache
def compiled_sums() -> Callable[..., None]:
    """`plain_sums` at sixteen 16-bit products an instruction, as fast as memory."""
    from shotfind.engine.compiler import njit

    return njit(cache=True, nogil=True)(_sums)


def _sums(plane: NDArray[np.uint8], weights: NDArray[np.int16], start: int, out: NDArray[np.float32]) -> None:
    """Partial sums may wrap around; the weights are such that the whole sum fits."""
    half = plane.shape[1]
    # A byte is its lower nibble plus 16 times its upper one, which saves masking the lower.
    byte_weights, upper_weights = weights[:half], (weights[half:] - 16 * weights[:half]).astype(np.int16)
    stream = len(plane) // _STREAMS + 1
    for first in range(stream):
        for row in range(first, len(plane), stream):
            total = np.int16(0)
            for i in range(half):
                byte = np.int16(plane[row, i])
                total = np.int16(total + byte * byte_weights[i] + (byte >> 4) * upper_weights[i])
            out[row] = np.int16(total + start)
