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
Float = np.float32  # a Python number in a kernel would widen it to 64 bits, and halve its speed
Floats = NDArray[Float]
Point = tuple[Float, ...]  # as a tuple, it stays in registers

# How people err. Fitted to simulated sketches, not measured on people.
PLACE_ERROR = 0.09  # of the picture's side
COLOR_ERROR = np.array([11.5, 7.5, 7.5])  # L, a, b
EXAGGERATION = 1.15  # colours are recalled more saturated than they were
STRAY = 0.001  # the likelihood ratio of a centroid that no region explains
CHANCE = 1 / (80 * 50 * 50)  # the density of a typical colour in Lab, anywhere in the picture
# Of a colour error's variance: the part that all centroids share, and that repeats of one colour share too.
CAST = np.array([0.35, 0.2, 0.2])
REPEAT = 0.4

_PLACE_VARIANCE = Float((PLACE_ERROR * SCALE[X]) ** 2)
_PER_L, _PER_A, _PER_B = (1 / (COLOR_ERROR * SCALE[L : B + 1])).astype(np.float32)  # errors in a byte
_PEAK = Float((SCALE[X] / SCALE[SALIENCE]) ** 2 / ((2 * math.pi) ** 2.5 * COLOR_ERROR.prod() * CHANCE))
_STRAY = Float(STRAY)

# A float's bits, read as an integer, are close to a linear function of its logarithm (Schraudolph, 1999).
# That gives exp and log within 4%, in two instructions that vectorise.
_BITS_PER_NAT = Float(2**23 / math.log(2))
_BITS_OF_ONE = Float(2**23 * (127 - 0.043))
_NEGLIGIBLE = Float(60)  # squared errors; stopping here avoids slow subnormal floats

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
    """What was probably seen: x and y as a signature's bytes, and L, a and b in units of their errors."""
    color = lab.from_rgb(centroid.color) / (1, EXAGGERATION, EXAGGERATION)
    as_bytes = np.array([centroid.x, centroid.y, *color]) * SCALE[: B + 1] + ZERO[: B + 1]
    return np.asarray(as_bytes * (1, 1, _PER_L, _PER_A, _PER_B), np.float32)


@_inline
def _color_errors(region: Bytes, i: int, point: Point) -> tuple[Float, Float, Float]:
    lightness = region[L, i] * _PER_L - point[L]
    return lightness, region[A, i] * _PER_A - point[A], region[B, i] * _PER_B - point[B]


@_inline
def _likelihood(region: Bytes, i: int, point: Point) -> Float:
    """One term of the mixture, for the block's key-frame `i`."""
    x_variance = Float(region[SPREAD_X, i]) ** 2 + _PLACE_VARIANCE
    y_variance = Float(region[SPREAD_Y, i]) ** 2 + _PLACE_VARIANCE
    height = Float(1) / np.sqrt(x_variance * y_variance)
    place = (region[X, i] - point[X]) ** 2 * y_variance + (region[Y, i] - point[Y]) ** 2 * x_variance
    lightness, a, b = _color_errors(region, i, point)
    squared = min(place * height**2 + lightness**2 + a**2 + b**2, _NEGLIGIBLE)
    falloff = np.int32(_BITS_OF_ONE - squared * Float(_BITS_PER_NAT / 2)).view(np.float32)
    return Float(Float(region[SALIENCE, i]) ** 2 * height * falloff)


@_inline
def _evidence(mixture: Float) -> Float:
    ratio = Float(mixture * _PEAK + _STRAY)
    return (Float(ratio.view(np.int32)) - _BITS_OF_ONE) / _BITS_PER_NAT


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
                gathered[i // BLOCK, region, field, i % BLOCK] = signatures[row // BLOCK, region, field, row % BLOCK]
    return gathered
