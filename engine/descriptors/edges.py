"""Where a picture's edges lie, and which way they run.

The descriptor's rows are the thesis's histogram (§6.1) and a map of long lines, which are what people draw.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

HISTOGRAM_BINS = 120  # 4 directions in 16 local, 13 semi-local and 1 global region
DIRECTIONS, OFFSETS, HALVES = 8, 8, 2  # a line's angle, its distance from the centre, and which end of it
LINE_BINS = DIRECTIONS * OFFSETS * HALVES
HISTOGRAM, LINES = range(2)
SHAPE = (2, LINE_BINS)  # the histogram is padded, so that a scan of either row reads whole cache lines

# A line map's byte is the log of how much likelier than chance a line is there, counted up from STRAY.
STRAY = 0.1  # the likelihood of a line that the picture lacks
STEPS_PER_NAT = 32

# A line is sometimes drawn one offset away.
_DRIFT = 0.84 * np.eye(OFFSETS) + 0.08 * (np.eye(OFFSETS, k=1) + np.eye(OFFSETS, k=-1))
_WIDTH, _HEIGHT = 160, 90
_CONTRAST = 30, 90  # Canny's thresholds
_CLUTTER = 0.25  # lines shorter than this part of the longest are left out
_FAINT = 0.01  # edges that weigh less than this in all tell little
_HOUGH_ANGLES, _HOUGH_OFFSETS = 60, 80  # in half a turn, and across the picture


class Pieces(NamedTuple):
    """Short, straight pieces of edge, in a picture of 1 by 1."""

    x: Floats  # from the centre
    y: Floats
    angle: Floats  # radians, clockwise from the horizontal
    weight: Floats


def describe(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The edge histogram and the line map of a key-frame."""
    pieces = _along_lines(_edge_pixels(picture))
    drawn_at = _DRIFT @ line_map(pieces).reshape(DIRECTIONS, OFFSETS, HALVES)
    density = drawn_at.ravel() * LINE_BINS / (pieces.weight.sum() + _FAINT)
    descriptor = np.zeros(SHAPE, np.uint8)
    descriptor[HISTOGRAM, :HISTOGRAM_BINS] = histogram(pieces)
    descriptor[LINES] = np.rint(np.log1p(density / STRAY) * STEPS_PER_NAT)
    return descriptor


def histogram(pieces: Pieces) -> NDArray[np.uint8]:
    """The 120 bins of thesis §6.1, as shares of all edges, so that sketches compare with photos."""
    cells = _shares(pieces.y, 4)[:, None] * _shares(pieces.x, 4)  # (rows, columns, pieces)
    local = cells @ _direction_shares(pieces, 4).T / (pieces.weight.sum() + _FAINT)
    corners = ((0, 0), (0, 2), (2, 0), (2, 2), (1, 1))
    quarters = [local[row : row + 2, column : column + 2].sum(axis=(0, 1)) for row, column in corners]
    regions = [local.reshape(16, 4), local.sum(axis=0), local.sum(axis=1), quarters, local.sum(axis=(0, 1))]
    return np.asarray(np.rint(np.vstack(regions).ravel() * 255), np.uint8)


def line_map(pieces: Pieces) -> Floats:
    """The pieces' weight in each of `LINE_BINS`: a coarse Hough transform."""
    angles = np.arange(DIRECTIONS, dtype=np.float32)[:, None] * (math.pi / DIRECTIONS)
    across = pieces.y * np.cos(angles) - pieces.x * np.sin(angles)  # (directions, pieces)
    along = pieces.x * np.cos(angles) + pieces.y * np.sin(angles)
    halves = _shares(along, HALVES) * _direction_shares(pieces, DIRECTIONS)
    return np.asarray(_shares(across, OFFSETS).transpose(1, 0, 2) @ halves.transpose(1, 2, 0)).ravel()


def _shares(coordinates: Floats, bins: int) -> Floats:
    """(bins, ...): each coordinate from -0.5 to 0.5, split between the two nearest bins."""
    position = np.clip((coordinates + 0.5) * bins - 0.5, 0, bins - 1)
    return _tent(np.subtract.outer(np.arange(bins, dtype=np.float32), position))


def _direction_shares(pieces: Pieces, bins: int) -> Floats:
    """(bins, pieces): each weight, split between the two nearest directions."""
    turns = np.subtract.outer(np.arange(bins, dtype=np.float32) / bins, pieces.angle / math.pi)
    return _tent((turns - np.rint(turns)) * bins) * pieces.weight


def _tent(distances: Floats) -> Floats:
    return np.asarray(np.maximum(1 - np.abs(distances), 0))


def _edge_pixels(picture: NDArray[np.uint8]) -> Pieces:
    import cv2

    # Area resampling is several times faster by a whole factor.
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (2 * _WIDTH, 2 * _HEIGHT))
    grey = cv2.resize(grey, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA)
    dx, dy = cv2.spatialGradient(cv2.GaussianBlur(grey, (0, 0), 1.2))
    found = np.flatnonzero(cv2.Canny(dx, dy, *_CONTRAST) > 0)
    y, x = np.array(np.divmod(found, _WIDTH), np.float32) + 0.5
    angle = np.arctan2(dx.take(found) * np.float32(-_WIDTH), dy.take(found) * np.float32(_HEIGHT))
    return Pieces(x / _WIDTH - 0.5, y / _HEIGHT - 0.5, angle, np.full_like(angle, 1 / _WIDTH))


def _along_lines(pieces: Pieces) -> Pieces:
    """Turn each piece onto the longest straight line through it, and weigh it by that length squared."""
    # A pixel's gradient is some degrees off, so it votes for several angles around its own.
    turns = np.rint(pieces.angle[:, None] / math.pi * _HOUGH_ANGLES) + np.arange(-3, 4, dtype=np.float32)
    turns -= np.floor(turns / _HOUGH_ANGLES) * _HOUGH_ANGLES
    angles = turns * (math.pi / _HOUGH_ANGLES)
    offsets = pieces.y[:, None] * np.cos(angles) - pieces.x[:, None] * np.sin(angles)  # within ±1
    cells = ((2 * turns + 1 + offsets) * _HOUGH_OFFSETS).astype(np.intp)
    votes = np.bincount(cells.ravel(), minlength=_HOUGH_ANGLES * 2 * _HOUGH_OFFSETS)
    votes[1:-1] += np.maximum(votes[:-2], votes[2:])  # a line may straddle two offsets

    longest = np.arange(len(cells)), votes[cells].argmax(axis=1)
    lengths = votes[cells[longest]].astype(np.float32) * pieces.weight
    turned = pieces._replace(angle=angles[longest], weight=pieces.weight * lengths**2)
    return Pieces(*np.compress(lengths > _CLUTTER * lengths.max(initial=0), turned, axis=1))
