"""How likely it is that someone who remembers a key-frame sketches this colour at this place.

They pick a region by its salience and a point in it, and get the place and the colour wrong by Gaussian
errors. A key-frame is thus a mixture of Gaussians, and its score is the log of that density over chance.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from shotfind.engine.descriptors import lab
from shotfind.engine.descriptors.signature import SALIENCE, SCALE, SPREAD_X, SPREAD_Y, ZERO, A, B, L, X, Y
from shotfind.engine.search.query import Centroid
from shotfind.engine.store.columns import BLOCK

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

# How people err. Fitted to simulated sketches, not measured on people.
PLACE_ERROR = 0.09  # of the picture's side
COLOR_ERROR = np.array([11.5, 7.5, 7.5])  # L, a, b
EXAGGERATION = 1.15  # colours are recalled more saturated than they were
STRAY = 0.001  # the likelihood ratio of a centroid that no region explains
CHANCE = 1 / (80 * 50 * 50)  # the density of a typical colour in Lab, anywhere in the picture
# Of a colour error's variance: the part that all centroids share, and that repeats of one colour share too.
CAST = np.array([0.35, 0.2, 0.2])
REPEAT = 0.4

_PLACE_VARIANCE = np.float32((PLACE_ERROR * SCALE[X]) ** 2)
_PER_L, _PER_A, _PER_B = (1 / (COLOR_ERROR * SCALE[L : B + 1])).astype(np.float32)  # errors in a byte
_PEAK = np.float32((SCALE[X] / SCALE[SALIENCE]) ** 2 / ((2 * math.pi) ** 2.5 * COLOR_ERROR.prod() * CHANCE))
_STRAY = np.float32(STRAY)
_ONE = np.float32(1)

# A float's bits, read as an integer, are close to a linear function of its logarithm (Schraudolph, 1999).
# That gives exp and log within 4%, in two instructions that vectorise.
_BITS_PER_NAT = np.float32(2**23 / math.log(2))
_BITS_OF_ONE = np.float32(2**23 * (127 - 0.043))
_NEGLIGIBLE = np.float32(60)  # squared errors; stopping here avoids slow subnormal floats

_inline = njit(fastmath=True, error_model="numpy", forceinline=True)


def scan(signatures: Bytes, centroid: Centroid, out: Floats) -> None:
    """The centroid's evidence in nats, for every key-frame."""
    _scan(signatures, _point(centroid), out)


def joint(signatures: Bytes, rows: NDArray[np.integer], centroids: Sequence[Centroid]) -> Floats:
    """Replace the sum's independent colour errors by correlated ones, each taken at its expected value."""
    evidence, errors = _explain(_gather(signatures, rows), np.array([_point(each) for each in centroids]))
    repeats = np.array([[one.color == other.color for one in centroids] for other in centroids])
    alone = np.eye(len(centroids))
    total = evidence.sum(axis=0)
    for cast, axis_errors in zip(CAST, errors, strict=True):
        correlation = cast + REPEAT * repeats + (1 - cast - REPEAT) * alone
        extra_precision = (np.linalg.inv(correlation) - alone).astype(np.float32)
        total -= (extra_precision @ axis_errors * axis_errors).sum(axis=0) / 2
        total -= np.linalg.slogdet(correlation).logabsdet / 2
    return np.asarray(total[: len(rows)])


def _point(centroid: Centroid) -> Floats:
    """x, y, L, a, b of what was probably seen, on the scale of a signature's bytes."""
    color = lab.from_rgb(centroid.color) / (1, EXAGGERATION, EXAGGERATION)
    return np.asarray(np.array([centroid.x, centroid.y, *color]) * SCALE[: B + 1] + ZERO[: B + 1], np.float32)


@_inline
def _color_errors(region: Bytes, i: int, point: tuple[float, ...]) -> tuple[float, float, float]:
    return (
        (region[L, i] - point[L]) * _PER_L,
        (region[A, i] - point[A]) * _PER_A,
        (region[B, i] - point[B]) * _PER_B,
    )


@_inline
def _likelihood(region: Bytes, i: int, point: tuple[float, ...]) -> float:
    """One term of the mixture, for the block's key-frame `i`."""
    x_variance = np.float32(region[SPREAD_X, i]) ** 2 + _PLACE_VARIANCE
    y_variance = np.float32(region[SPREAD_Y, i]) ** 2 + _PLACE_VARIANCE
    height = _ONE / np.sqrt(x_variance * y_variance)
    place = (region[X, i] - point[X]) ** 2 * y_variance + (region[Y, i] - point[Y]) ** 2 * x_variance
    lightness, a, b = _color_errors(region, i, point)
    squared = min(place * height**2 + lightness**2 + a**2 + b**2, _NEGLIGIBLE)
    falloff = np.int32(_BITS_OF_ONE - squared * np.float32(_BITS_PER_NAT / 2)).view(np.float32)
    return np.float32(region[SALIENCE, i]) ** 2 * height * falloff


@_inline
def _evidence(mixture: float) -> float:
    ratio = np.float32(mixture * _PEAK + _STRAY)
    return (np.float32(ratio.view(np.int32)) - _BITS_OF_ONE) / _BITS_PER_NAT


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _scan(signatures: Bytes, where: Floats, out: Floats) -> None:
    point = where[X], where[Y], where[L], where[A], where[B]
    mixtures = np.empty(BLOCK, np.float32)
    for block in range(len(signatures)):
        mixtures[:] = 0
        for region in signatures[block]:
            for i in range(BLOCK):
                mixtures[i] += _likelihood(region, i, point)
        for i in range(BLOCK):
            out[block * BLOCK + i] = _evidence(mixtures[i])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _explain(signatures: Bytes, points: Floats) -> tuple[Floats, Floats]:
    """Evidence as (centroids, rows), and the expected colour errors as (3, centroids, rows)."""
    evidence = np.empty((len(points), len(signatures) * BLOCK), np.float32)
    errors = np.empty((3, *evidence.shape), np.float32)
    sums = np.empty((4, BLOCK), np.float32)
    for block in range(len(signatures)):
        for centroid, where in enumerate(points):
            point = where[X], where[Y], where[L], where[A], where[B]
            sums[:] = 0
            for region in signatures[block]:
                for i in range(BLOCK):
                    term = _likelihood(region, i, point)
                    lightness, a, b = _color_errors(region, i, point)
                    sums[0, i] += term * lightness
                    sums[1, i] += term * a
                    sums[2, i] += term * b
                    sums[3, i] += term
            for i in range(BLOCK):
                evidence[centroid, block * BLOCK + i] = _evidence(sums[3, i])
                for axis in range(3):
                    errors[axis, centroid, block * BLOCK + i] = sums[axis, i] / (sums[3, i] + _STRAY / _PEAK)
    return evidence, errors


@njit(cache=True, nogil=True)
def _gather(signatures: Bytes, rows: NDArray[np.integer]) -> Bytes:
    """The rows' signatures, in blocks of their own."""
    _, regions, fields, _ = signatures.shape
    gathered = np.zeros((-(-len(rows) // BLOCK), regions, fields, BLOCK), np.uint8)
    for i, row in enumerate(rows):
        for region in range(regions):
            for field in range(fields):
                gathered[i // BLOCK, region, field, i % BLOCK] = signatures[
                    row // BLOCK, region, field, row % BLOCK
                ]
    return gathered
