"""Parts of a picture: any box, and nine overlapping zones that are numbered in reading order."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1

CENTRES = 0.2, 0.5, 0.8  # along each side
REACH = 0.2  # of a zone, either way from its centre
ZONES: tuple[Box, ...] = tuple(
    (round(x - REACH, 2), round(y - REACH, 2), round(x + REACH, 2), round(y + REACH, 2))
    for y in CENTRES
    for x in CENTRES
)


def shares_at(x: float, y: float) -> dict[int, float]:
    """The one to four zones whose centres lie round a point, each with its share in a bilinear mix."""
    across, down = ([np.interp(value, CENTRES, peak) for peak in np.eye(len(CENTRES))] for value in (x, y))
    return {zone: share for zone, share in enumerate(np.outer(down, across).ravel().tolist()) if share > 1e-6}


def coverage(side: int) -> NDArray[np.float32]:
    """(zones, side²): how much of each cell of a square grid lies in each zone."""
    cells = (np.arange(side) + 0.5) / side
    along = np.clip((REACH - np.abs(np.subtract.outer(CENTRES, cells))) * side + 0.5, 0, 1)
    return np.kron(along, along).astype(np.float32)


def part_of(picture: NDArray[np.uint8], box: Box) -> NDArray[np.uint8]:
    """A view of at least one pixel."""
    height, width, _ = picture.shape
    left, top, right, bottom = np.rint(np.multiply(box, [width - 1, height - 1] * 2)).astype(int)
    return picture[top : bottom + 1, left : right + 1]
