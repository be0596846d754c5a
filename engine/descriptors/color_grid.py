"""A picture as a coarse grid of colours: enough to tell whether, and where, it has changed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

ColorGrid = NDArray[np.float32]  # (16, 16, 3), 0 to 255

_CHANGED_CELL = 24  # levels; compression noise and flicker stay far below this
_MOVING_CELL = 6
_CHANGED_OVERALL = 6
_LARGE_CHANGE = 60  # per cent of the cells
_SMALL_CHANGE_DELAY = 1.5  # seconds
_MOTION_DELAY = 4.5  # seconds
_SURROUNDINGS = np.ones((5, 5), np.uint8)  # cells, among which a colour may have moved
_BLANK_DEVIATION = 4  # levels


def describe(picture: NDArray[np.uint8]) -> ColorGrid:
    return np.asarray(cv2.resize(picture, (16, 16), interpolation=cv2.INTER_AREA), np.float32)


def choose_embedded(times: Sequence[float], grids: Sequence[ColorGrid], poster: int | None) -> list[int]:
    """For each key-frame of one shot, the one whose embedding it takes: its own number if the model must see it.

    One changed cell is enough, but a small change may wait a second: whatever stays for two is still seen. Ongoing
    motion may wait for four, as long as it only moves colours about.
    """
    seen, sources = [] if poster is None else [poster], []
    moving = _moving(grids)
    for frame, grid in enumerate(grids):
        differences = np.abs(np.array([grids[one] for one in seen]).reshape(-1, *grid.shape) - grid).max(axis=3)
        means, changes = differences.mean(axis=(1, 2)), 100 * (differences > _CHANGED_CELL).mean(axis=(1, 2))
        ages = times[frame] - np.array([times[one] for one in seen])
        is_recent = (ages > -_SMALL_CHANGE_DELAY / 3) & (ages < _SMALL_CHANGE_DELAY)
        will_do = np.where(is_recent, changes <= _LARGE_CHANGE, (changes == 0) & (means <= _CHANGED_OVERALL))
        if not will_do.any():
            is_near = np.abs(ages) < _MOTION_DELAY
            near = [(grids[one], moving[one] & moving[frame]) for one in compress(seen, is_near)]
            will_do = is_near & _only_moves(grid, near)
        if frame == poster:
            sources.append(frame)
        elif will_do.any():
            sources.append(seen[int(np.where(will_do, means, np.inf).argmin())])
        else:
            sources.append(frame)
            seen.append(frame)
    return sources


def _moving(grids: Sequence[ColorGrid]) -> NDArray[np.bool_]:
    """For each grid, the cells around which the picture changes twice in a row. What comes and stays does so once."""
    if len(grids) < 3:
        return np.zeros((len(grids), 16, 16), bool)
    steps = np.array([cv2.dilate(_differences(*step), _SURROUNDINGS) for step in pairwise(grids)]) > _MOVING_CELL
    return np.pad(steps[:-1] & steps[1:], [(1, 1), (0, 0), (0, 0)], "edge")


def _only_moves(grid: ColorGrid, others: Sequence[tuple[ColorGrid, NDArray[np.bool_]]]) -> bool:
    """Whether each cell is as in one of the others or, if it moves in both, has a colour from around it there."""
    is_new = np.ones(grid.shape[:2], bool)
    for other, moving in others:
        nearest = grid.clip(cv2.erode(other, _SURROUNDINGS), cv2.dilate(other, _SURROUNDINGS))
        is_new &= _differences(grid, np.where(moving[..., None], nearest, other)) > _CHANGED_CELL
    return any(moving.any() for _, moving in others) and not is_new.any()


def change(grid: ColorGrid, previous: ColorGrid) -> int:
    """The percentage of the picture that has changed."""
    return round(100 * float((_differences(grid, previous) > _CHANGED_CELL).mean()))


def is_blank(grid: ColorGrid) -> bool:
    """Black, or any other one colour."""
    return bool(grid.std(axis=(0, 1)).max() < _BLANK_DEVIATION)


def _differences(one: ColorGrid, other: ColorGrid) -> NDArray[np.float32]:
    return np.asarray(np.abs(one - other).max(axis=2))
