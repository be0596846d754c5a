"""Products with what sets each zone of a key-frame apart. They are zero in rows that have no zones yet."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.zone_codes import BITS, fitted
from shotfind.engine.indexing.analyses.embeddings import ZONE_BITS, ZONE_SCALE
from shotfind.engine.search.fusion import Scores
from shotfind.engine.search.scans import scan
from shotfind.engine.search.scans.semantic import Vector
from shotfind.engine.store.snapshot import Snapshot

_BYTES = BITS // 8


def zone_products(snapshot: Snapshot, zone: int, vector: Vector) -> Scores:
    bits, scales, vector = snapshot.column(ZONE_BITS), snapshot.column(ZONE_SCALE), fitted(vector)
    gain = 30_000 / max(float(np.abs(vector).sum()), 1e-12)  # so that sums fit 16 bits
    weights = np.rint(vector * gain).astype(np.int16).reshape(_BYTES, 8).T
    # Bit b of a byte is (byte >> b) less twice (byte >> b + 1), which saves masking it.
    shifted_weights = (2 * weights - 4 * np.pad(weights, ((1, 0), (0, 0)))[:-1]).copy(order="C")

    def score(rows: slice, out: Scores) -> None:
        _sums(bits[rows], zone, shifted_weights, -int(weights.sum()), out)
        out *= scales[rows, zone]
        out /= np.float32(gain)

    return scan(score, snapshot.rows)


@njit(cache=True, nogil=True)
def _sums(bits: NDArray[np.uint8], zone: int, weights: NDArray[np.int16], start: int, out: Scores) -> None:
    """Partial sums may wrap around; the weights are such that the whole sum fits."""
    for row in range(len(bits)):
        total = np.int16(0)
        for i in range(_BYTES):
            byte = np.int16(bits[row, zone, i])
            for shift in range(8):
                total = np.int16(total + (byte >> shift) * weights[shift, i])
        out[row] = np.int16(total + start)
