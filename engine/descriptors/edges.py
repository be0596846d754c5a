"""Where a picture's edges lie, and which way they run.

The descriptor has two rows: the thesis's histogram (§6.1), and a map of long lines, which are what people draw.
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

_SIZE = (160, 90)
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
    density = line_map(pieces) * LINE_BINS / (pieces.weight.sum() + _FAINT)
    descriptor = np.zeros(SHAPE, np.uint8)
    descriptor[HISTOGRAM, :HISTOGRAM_BINS] = histogram(pieces)
    descriptor[LINES] = np.rint(np.log1p(density / STRAY) * STEPS_PER_NAT)
    return descriptor


def histogram(pieces: Pieces) -> NDArray[np.uint8]:
    """The 120 bins of thesis §6.1, as shares of all edges, so that a sparse sketch compares with a photo."""
    cells = _shares(pieces.y, 4)[:, None] * _shares(pieces.x, 4)
    local = (
        cells @ _direction_shares(pieces, 4).T / (pieces.weight.sum() + _FAINT)
    )  # (row, column, direction)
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


def _shares(places: Floats, bins: int) -> Floats:
    """(bins, ...): each place from -0.5 to 0.5, split between the two nearest bins."""
    position = np.clip((places + 0.5) * bins - 0.5, 0, bins - 1)
    return _tent(np.subtract.outer(np.arange(bins, dtype=np.float32), position))


def _direction_shares(pieces: Pieces, bins: int) -> Floats:
    """(bins, pieces): each weight, split between the two nearest directions."""
    turns = np.subtract.outer(np.arange(bins, dtype=np.float32) / bins, pieces.angle / math.pi)
    return _tent((turns - np.rint(turns)) * bins) * pieces.weight


def _tent(distances: Floats) -> Floats:
    return np.maximum(1 - np.abs(distances), 0)


def _edge_pixels(picture: NDArray[np.uint8]) -> Pieces:
    import cv2

    width, height = _SIZE
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), _SIZE, interpolation=cv2.INTER_AREA)
    dx, dy = cv2.spatialGradient(cv2.GaussianBlur(grey, (0, 0), 1.2))
    found = np.flatnonzero(cv2.Canny(dx, dy, 30, 90) > 0)
    row, column = np.divmod(found.astype(np.float32), width)
    angle = np.arctan2(dx.take(found) * np.float32(-width), dy.take(found) * np.float32(height))
    return Pieces(
        (column + 0.5) / width - 0.5, (row + 0.5) / height - 0.5, angle, np.full_like(angle, 1 / width)
    )


def _along_lines(pieces: Pieces) -> Pieces:
    """Turn each piece onto the longest straight line through it, and weigh it by that length squared."""
    # A pixel's gradient is some degrees off, so it votes for several angles around its own.
    nearby = np.arange(-3, 4)[:, None]
    turns = (np.rint(pieces.angle / math.pi * _HOUGH_ANGLES).astype(np.intp) + nearby) % _HOUGH_ANGLES
    angles = (turns * (math.pi / _HOUGH_ANGLES)).astype(np.float32)
    offsets = (pieces.y * np.cos(angles) - pieces.x * np.sin(angles) + 1) * _HOUGH_OFFSETS
    cells = turns * 2 * _HOUGH_OFFSETS + offsets.astype(np.intp)
    votes = np.bincount(cells.ravel(), minlength=_HOUGH_ANGLES * 2 * _HOUGH_OFFSETS)
    # A line may straddle two offsets.
    lengths = (votes[cells] + np.maximum(votes[cells - 1], votes[cells + 1])).astype(
        np.float32
    ) * pieces.weight
    longest = lengths.argmax(axis=0), np.arange(len(pieces.x))
    return pieces._replace(angle=angles[longest], weight=pieces.weight * lengths[longest] ** 2)
