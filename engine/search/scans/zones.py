"""Products with what sets each zone of a key-frame apart. They are zero in rows that have no zones yet."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.zone_codes import BITS, fitted
from shotfind.engine.indexing.analyses.embeddings import ZONE_BITS, ZONE_SCALE
from shotfind.engine.search.fusion import Scores
from shotfind.engine.search.scans import scan
from shotfind.engine.search.scans.semantic import Vector
from shotfind.engine.store.snapshot import Rows, Snapshot

_WORDS = BITS // 16
_ROWS_A_TASK = 4096


def zone_scores(
    snapshot: Snapshot, vector: Vector, zones: Iterable[int], combine: Callable[[Scores], Scores]
) -> Callable[[Rows], Scores]:
    """Scores rows when they are first asked for, by `combine` of their (zones, rows) products with `vector`."""
    words, scales, vector = snapshot.column(ZONE_BITS).view(np.uint16), snapshot.column(ZONE_SCALE), fitted(vector)
    gain = 30_000 / max(float(np.abs(vector).sum()), 1e-12)  # so that sums fit 16 bits
    weights = np.rint(vector * gain).astype(np.int16).reshape(_WORDS, 16).T
    # Bit b of a word is (word >> b) less twice (word >> b + 1), which saves masking it.
    shifted_weights = (2 * weights - 4 * np.pad(weights, ((1, 0), (0, 0)))[:-1]).ravel()
    start, numbers = -int(weights.sum()), np.fromiter(zones, np.int64)
    known = np.full(snapshot.rows, np.nan, np.float32)

    def scores(rows: Rows) -> Scores:
        new = rows[np.isnan(known[rows])]

        def score(part: slice, out: Scores) -> None:
            out[:] = combine(_products(words, scales, new[part], numbers, shifted_weights, start)) / np.float32(gain)

        known[new] = scan(score, len(new), rows_a_task=_ROWS_A_TASK)
        return known[rows]

    return scores


@njit(cache=True, nogil=True)
def _products(
    words: NDArray[np.uint16], scales: Scores, rows: Rows, zones: Rows, weights: NDArray[np.int16], start: int
) -> Scores:
    """Partial sums may wrap around; the weights are such that the whole sum fits."""
    out = np.empty((len(zones), len(rows)), np.float32)
    for i, row in enumerate(rows):
        for j, zone in enumerate(zones):
            total = np.int16(0)
            for k in range(_WORDS):
                word = words[row, zone, k]
                for shift in range(16):
                    total = np.int16(total + (word >> shift) * weights[shift * _WORDS + k])
            out[j, i] = np.int16(total + start) * scales[row, zone]
    return out
