"""A picture as a coarse grid of colours: enough to tell whether, and where, it has changed."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

ColorGrid = NDArray[np.float32]  # (16, 16, 3), 0 to 255

_CHANGED_CELL = 24  # levels; compression noise and flicker stay far below this
_CHANGED_OVERALL = 6
_LARGE_CHANGE = 15  # per cent of the cells
_SMALL_CHANGE_DELAY = 1.5  # seconds
_BLANK_DEVIATION = 4  # levels


def describe(picture: NDArray[np.uint8]) -> ColorGrid:
    return np.asarray(cv2.resize(picture, (16, 16), interpolation=cv2.INTER_AREA), np.float32)


def needs_embedding(grid: ColorGrid, embedded: ColorGrid, seconds_since: float) -> bool:
    """Whether the model should see this picture, given the last that it saw.

    One changed cell is enough, but a small change may wait a second: whatever stays for two is still seen.
    """
    if seconds_since < _SMALL_CHANGE_DELAY:
        return change(grid, embedded) > _LARGE_CHANGE
    differences = _differences(grid, embedded)
    return bool(differences.max() > _CHANGED_CELL or differences.mean() > _CHANGED_OVERALL)


def change(grid: ColorGrid, previous: ColorGrid) -> int:
    """The percentage of the picture that has changed."""
    return round(100 * float((_differences(grid, previous) > _CHANGED_CELL).mean()))


def is_blank(grid: ColorGrid) -> bool:
    """Black, or any other one colour."""
    return bool(grid.std(axis=(0, 1)).max() < _BLANK_DEVIATION)


def _differences(one: ColorGrid, other: ColorGrid) -> NDArray[np.float32]:
    return np.asarray(np.abs(one - other).max(axis=2))
