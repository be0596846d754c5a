"""A picture as a coarse grid of colours: enough to tell whether, and where, it has changed."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

Glimpse = NDArray[np.float32]  # (16, 16, 3), 0 to 255

_CHANGED_CELL = 24  # levels; compression noise and flicker stay far below this
_CHANGED_OVERALL = 6
_LARGE_CHANGE = 15  # per cent of the cells
_PATIENCE = 1.5  # seconds
_FLAT = 4


def describe(picture: NDArray[np.uint8]) -> Glimpse:
    return np.asarray(cv2.resize(picture, (16, 16), interpolation=cv2.INTER_AREA), np.float32)


def needs_embedding(glimpse: Glimpse, embedded: Glimpse, seconds_since: float) -> bool:
    """Whether the model should see this picture, given the last that it saw.

    One changed cell is enough, but a small change may wait a second: whatever stays for two is still seen.
    """
    if seconds_since < _PATIENCE:
        return change(glimpse, embedded) > _LARGE_CHANGE
    differences = _differences(glimpse, embedded)
    return bool(differences.max() > _CHANGED_CELL or differences.mean() > _CHANGED_OVERALL)


def change(glimpse: Glimpse, previous: Glimpse) -> int:
    """The percentage of the picture that has changed."""
    return round(100 * float((_differences(glimpse, previous) > _CHANGED_CELL).mean()))


def is_blank(glimpse: Glimpse) -> bool:
    """Black, or any other one colour."""
    return bool(glimpse.std(axis=(0, 1)).max() < _FLAT)


def _differences(one: Glimpse, other: Glimpse) -> NDArray[np.float32]:
    return np.asarray(np.abs(one - other).max(axis=2))
