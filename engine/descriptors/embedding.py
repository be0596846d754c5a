"""A model's embedding (the thesis's DeCAF vector, §6.2) in one byte for each dimension, and its likeliest labels.

A fixed rotation first spreads the few large dimensions over all, so nothing has to be fitted to a library.
The bytes are stored as two planes of nibbles: a scan reads only the high one, and a shortlist both.
"""

from __future__ import annotations

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LABELS_KEPT = 5
MIDDLE = 127.5  # the byte that stands for zero


class Codes(NamedTuple):
    """Byte j of a plane holds dimension j in its low half, and dimension j + width / 2 in its high half."""

    high: NDArray[np.uint8]
    low: NDArray[np.uint8]
    scale: NDArray[np.float32]


def rotate(vectors: NDArray[np.floating[Any]]) -> NDArray[np.float32]:
    """From the model's space to the library's, keeping all cosines: sign flips, then a Hartley transform."""
    coins = np.frombuffer(hashlib.shake_128(b"shotfind").digest(vectors.shape[-1]), np.uint8)
    spectrum = np.fft.fft(np.where(coins & 1, vectors, -vectors), norm="ortho")
    return np.asarray(spectrum.real - spectrum.imag, np.float32)


def encode(rotated: NDArray[np.float32]) -> Codes:
    scale = np.abs(rotated).max(axis=1) / np.float32(MIDDLE)
    levels = np.rint(rotated / np.maximum(scale, 1e-12)[:, None] + MIDDLE).clip(0, 255).astype(np.uint8)
    front, back = np.hsplit(levels, 2)
    return Codes(front >> 4 | back & 0xF0, front & 0x0F | back << 4, scale)


def decode(high: NDArray[np.uint8], low: NDArray[np.uint8], scale: NDArray[np.float32]) -> NDArray[np.float32]:
    """Unit vectors in the library's space; zeros for rows that the model has not reached."""
    vectors = _levels(high, low)
    vectors -= MIDDLE
    vectors *= scale[:, None]
    return vectors


def products(codes: Codes, vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """`decode(*codes) @ vector`, in which equal rows give equal results wherever they lie."""
    sums = np.einsum("ij,j->i", _levels(codes.high, codes.low), vector)
    return np.asarray((sums - np.float32(MIDDLE) * vector.sum()) * codes.scale)


def top_labels(probabilities: NDArray[np.float32]) -> tuple[NDArray[np.uint16], NDArray[np.float16]]:
    """From (n, 1000) probabilities to (n, 5) ImageNet labels and theirs, likeliest first (thesis §6.3.2)."""
    labels = np.argsort(-probabilities, axis=1, kind="stable")[:, :LABELS_KEPT]
    return labels.astype(np.uint16), np.take_along_axis(probabilities, labels, axis=1).astype(np.float16)


def _levels(high: NDArray[np.uint8], low: NDArray[np.uint8]) -> NDArray[np.float32]:
    # numpy vectorises multiplying and dividing bytes, but not shifting them.
    sixteen = np.uint8(16)
    return np.concatenate([high * sixteen | low & 0x0F, high & 0xF0 | low // sixteen], axis=1, dtype=np.float32)
