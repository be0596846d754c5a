"""What a model sees in each zone of a picture, in 100 bytes.

The whole frame's embedding says what is there. A zone keeps only how its embedding differs from the mean of the
nine, which says where: one bit for each dimension, and a scale.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BITS = 768  # of a zone. A wider embedding is rotated, so its first dimensions stand for all
_PASSES = 3  # over the bits; further ones change few
_UNFORESEEN = 0.15  # of a query's squared length, what lies in directions that the sample of queries lacks


def fitted(rotated: Floats) -> Floats:
    """With `BITS` dimensions, the further ones cut off or the missing ones zero."""
    missing = max(BITS - rotated.shape[-1], 0)
    return np.pad(rotated[..., :BITS], [(0, 0)] * (rotated.ndim - 1) + [(0, missing)])


def error_weights(queries: Floats) -> Floats:
    """The matrix W for which e·W·e is the mean squared harm of a coding error e, from a sample of rotated queries."""
    sample = fitted(queries)
    return np.asarray(sample.T @ sample / max(len(sample), 1) + _UNFORESEEN / BITS * np.eye(BITS), np.float32)


def encode(rotated: Floats, weights: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """From (n, zones, width) unit embeddings to (n, zones, BITS / 8) bytes and (n, zones) scales, all above zero.

    Plain signs would spread their error over all directions. Queries use few of those, so the bits are chosen to
    put it in the others, which leaves two fifths of it in a word's score.
    """
    wanted = fitted(rotated - rotated.mean(axis=1, keepdims=True))
    signs = np.where(wanted < 0, np.float32(-1), np.float32(1))
    scales = np.empty(wanted.shape[:2], np.float32)
    _compiled_shaping()(wanted.reshape(-1, BITS), weights, signs.reshape(-1, BITS), scales.reshape(-1))
    return np.packbits(signs > 0, axis=-1, bitorder="little"), scales * np.float32(max(rotated.shape[-1] / BITS, 1))


def decode(bits: NDArray[np.uint8], scales: Floats) -> Floats:
    """How each zone differs from the mean of the nine, in `BITS` dimensions."""
    return np.where(np.unpackbits(bits, axis=-1, bitorder="little"), scales[..., None], -scales[..., None])


@cache
def _compiled_shaping() -> Callable[..., None]:
    from shotfind.engine.compiler import njit

    return njit(cache=True, nogil=True, fastmath=True)(_shape)


def _shape(wanted: Floats, weights: Floats, signs: Floats, scales: Floats) -> None:
    """Flip each sign whose flip lowers the weighted error. Then scale the signs so that scores are unbiased."""
    for zone in range(len(wanted)):
        vector, bits = wanted[zone], signs[zone]
        step = np.float32(1.25 * np.abs(vector).mean())
        pull, slope = np.zeros(BITS, np.float32), np.zeros(BITS, np.float32)  # W·vector, and W·error
        for i in range(BITS):
            error = step * bits[i] - vector[i]
            for j in range(BITS):
                pull[j] += vector[i] * weights[i, j]
                slope[j] += error * weights[i, j]
        for _ in range(_PASSES):
            for i in range(BITS):
                if bits[i] * slope[i] > step * weights[i, i]:
                    bits[i] = -bits[i]
                    change = np.float32(2) * step * bits[i]
                    for j in range(BITS):
                        slope[j] += change * weights[i, j]
        scales[zone] = max((pull * vector).sum() / max((pull * bits).sum(), 1e-12), 1e-12)
