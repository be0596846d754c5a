"""Dot products with the high four bits of every embedding."""

from __future__ import annotations

import sys
from itertools import count

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search.cores import scan

_MIDDLE = 7.5  # the nibble that stands for zero; a nibble's step is 16 levels
_PLAIN_SCANS = 8  # at a million rows, numba takes as long to load as it saves in this many scans
_ROWS_AT_ONCE = 1024
_scans = count()


def estimate_products(
    high: NDArray[np.uint8], scale: NDArray[np.float32], vector: NDArray[np.float32]
) -> NDArray[np.float32]:
    """About `embedding.products`, for every row."""
    # A row's nibbles, less the middle, have a norm below 8 * sqrt(width), so with this gain sums fit 16 bits.
    gain = 30_000 / (8 * np.sqrt(len(vector)) * max(float(np.linalg.norm(vector)), 1e-12))
    weights = np.rint(vector * gain).astype(np.int16)
    start = -round(_MIDDLE * int(weights.sum()))
    sums = plain_sums
    if "numba" in sys.modules or next(_scans) >= _PLAIN_SCANS:
        from shotfind.engine.search.nibble_kernel import sums

    def score(rows: slice, out: NDArray[np.float32]) -> None:
        sums(high[rows], weights, start, out)
        out *= scale[rows]
        out *= np.float32(16 / gain)

    return scan(score, len(high))


def plain_sums(plane: NDArray[np.uint8], weights: NDArray[np.int16], start: int, out: NDArray[np.float32]) -> None:
    """Each row's nibbles times the weights, plus `start`. For a search from a cold shell."""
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
