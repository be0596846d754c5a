"""How likely it is that someone who remembers a key-frame sketches this colour at this position.

They pick a region by its salience and a point in it, and get the position and the colour wrong by Gaussian
errors. A key-frame is thus a mixture of Gaussians, and its score is the log of that density over chance.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.signature import SALIENCE, SCALE, SPREAD_X, SPREAD_Y, ZERO, A, B, L, X, Y
from shotfind.engine.search.query.query import Centroid
from shotfind.engine.search.scans import color_memory
from shotfind.engine.search.scans.color_memory import CHANCE, COLOR_ERROR, POSITION_ERROR, STRAY, Reading
from shotfind.engine.store.columns import BLOCK

Bytes = NDArray[np.uint8]
Float = np.float32  # a Python number in a kernel would widen it to 64 bits, and halve its speed
Floats = NDArray[Float]
Triple = tuple[Float, ...]  # L, a, b

# A float's bits, read as an integer, are close to a linear function of its logarithm (Schraudolph, 1999).
# That gives exp and log within 4%, in two instructions that vectorise.
_BITS_PER_NAT = Float(2**23 / math.log(2))
_BITS_OF_ONE = Float(2**23 * (127 - 0.043))
_NEGLIGIBLE = Float(60)  # squared errors; stopping here avoids slow subnormal floats

_inline = njit(fastmath=True, error_model="numpy", forceinline=True)
_kernel = njit(fastmath=True, error_model="numpy", cache=True, nogil=True)


class _Gaussian(NamedTuple):
    """A `Reading` for the kernels: `byte * gain - center` is an error in standard deviations."""

    gain: Triple
    center: Triple
    handicap: Float  # added to the squared errors


class _Probe(NamedTuple):
    """A centroid on the scale of a signature's bytes."""

    x: Float
    y: Float
    position_variance: Float
    drawn: _Gaussian
    vivid: _Gaussian
    peak: Float  # turns a sum of terms into a likelihood ratio
    stray: Float


def scan(signatures: Bytes, centroid: Centroid, out: Floats) -> None:
    """The centroid's evidence in nats, for every key-frame."""
    _scan(signatures, _probe(centroid), out)


def joint(signatures: Bytes, rows: NDArray[np.integer], centroids: Sequence[Centroid]) -> Floats:
    """The sum of the centroids' scores for a few rows, allowing for colour errors that the centroids share.

    Each error is taken at its expected value.
    """
    gathered = _gather(signatures, rows)
    explained = np.stack([_explain(gathered, _probe(each))[:, : len(rows)] for each in centroids], axis=1)
    errors, evidence = explained[:3], explained[3]  # (3, centroids, rows) and (centroids, rows)
    correlations = color_memory.correlations([each.color for each in centroids])
    extra_precision = np.linalg.inv(correlations) - np.eye(len(centroids))
    extra_squares = (extra_precision @ errors * errors).sum(axis=(0, 1))
    log_volume = np.linalg.slogdet(correlations).logabsdet.sum()
    return np.asarray(evidence.sum(axis=0) - (extra_squares + log_volume) / 2, Float)


def _probe(centroid: Centroid) -> _Probe:
    x, y, position_error = np.array([centroid.x, centroid.y, POSITION_ERROR], Float) * SCALE[X]
    drawn, vivid = map(_gaussian, color_memory.readings(centroid.color))
    peak = (SCALE[X] / SCALE[SALIENCE]) ** 2 / ((2 * math.pi) ** 2.5 * COLOR_ERROR.prod() * CHANCE)
    return _Probe(x, y, position_error * position_error, drawn, vivid, Float(peak), Float(STRAY))


def _gaussian(reading: Reading) -> _Gaussian:
    scale, zero = SCALE[L : B + 1], ZERO[L : B + 1]
    gain = 1 / (reading.error * scale)
    center = (reading.color * scale + zero) * gain
    height = reading.odds * (COLOR_ERROR / reading.error).prod()
    return _Gaussian(tuple(gain.astype(Float)), tuple(center.astype(Float)), Float(-2 * math.log(height)))


@_inline
def _color_errors(region: Bytes, i: int, reading: _Gaussian) -> tuple[Float, Float, Float, Float]:
    """The errors in L, a and b, and then the sum of their squares."""
    lightness = region[L, i] * reading.gain[0] - reading.center[0]
    a = region[A, i] * reading.gain[1] - reading.center[1]
    b = region[B, i] * reading.gain[2] - reading.center[2]
    return lightness, a, b, reading.handicap + lightness**2 + a**2 + b**2


@_inline
def _term(region: Bytes, i: int, probe: _Probe) -> tuple[Float, Float, Float, Float]:
    """For the block's key-frame `i`: the likelier reading's errors in L, a and b, and the mixture's term."""
    drawn, vivid = _color_errors(region, i, probe.drawn), _color_errors(region, i, probe.vivid)
    lightness, a, b, color = drawn if drawn[3] < vivid[3] else vivid
    x_variance = Float(region[SPREAD_X, i]) ** 2 + probe.position_variance
    y_variance = Float(region[SPREAD_Y, i]) ** 2 + probe.position_variance
    height = Float(1) / np.sqrt(x_variance * y_variance)
    position = (region[X, i] - probe.x) ** 2 * y_variance + (region[Y, i] - probe.y) ** 2 * x_variance
    squared = min(position * height**2 + color, _NEGLIGIBLE)
    falloff = np.int32(_BITS_OF_ONE - squared * Float(_BITS_PER_NAT / 2)).view(np.float32)
    return lightness, a, b, Float(region[SALIENCE, i]) ** 2 * height * falloff


@_inline
def _evidence(mixture: Float, probe: _Probe) -> Float:
    ratio = Float(mixture * probe.peak + probe.stray)
    return (Float(ratio.view(np.int32)) - _BITS_OF_ONE) / _BITS_PER_NAT


@_kernel
def _scan(signatures: Bytes, probe: _Probe, out: Floats) -> None:
    mixtures = np.empty(BLOCK, np.float32)
    for block in range(len(signatures)):
        mixtures[:] = 0
        for region in signatures[block]:
            for i in range(BLOCK):
                mixtures[i] += _term(region, i, probe)[3]
        for i in range(BLOCK):
            out[block * BLOCK + i] = _evidence(mixtures[i], probe)


@_kernel
def _explain(signatures: Bytes, probe: _Probe) -> Floats:
    """(4, rows): the expected errors in L, a and b, and the evidence."""
    out = np.empty((4, len(signatures) * BLOCK), np.float32)
    sums = np.empty((4, BLOCK), np.float32)
    for block in range(len(signatures)):
        sums[:] = 0
        for region in signatures[block]:
            for i in range(BLOCK):
                lightness, a, b, term = _term(region, i, probe)
                sums[0, i] += term * lightness
                sums[1, i] += term * a
                sums[2, i] += term * b
                sums[3, i] += term
        for i in range(BLOCK):
            for axis in range(3):
                out[axis, block * BLOCK + i] = sums[axis, i] / (sums[3, i] + probe.stray / probe.peak)
            out[3, block * BLOCK + i] = _evidence(sums[3, i], probe)
    return out


@_kernel
def _gather(signatures: Bytes, rows: NDArray[np.integer]) -> Bytes:
    """The rows' signatures, in blocks of their own."""
    _, regions, fields, _ = signatures.shape
    gathered = np.zeros((-(-len(rows) // BLOCK), regions, fields, BLOCK), np.uint8)
    for i, row in enumerate(rows):
        source, target = signatures[row // BLOCK], gathered[i // BLOCK]
        for region in range(regions):
            for field in range(fields):
                target[region, field, i % BLOCK] = source[region, field, row % BLOCK]
    return gathered
