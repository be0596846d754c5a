"""The 240 fixed colours of a 256-colour terminal: a 6×6×6 cube, then 24 greys."""

import numpy as np
from numpy.typing import NDArray

FIRST = 16  # the entries below this follow the user's theme
_LEVELS = np.array([0, 95, 135, 175, 215, 255])
_CUBE = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS, indexing="ij"), axis=-1).reshape(-1, 3)
_GREYS = np.arange(8, 239, 10).repeat(3).reshape(-1, 3)
COLORS = np.concatenate([np.zeros((FIRST, 3), int), _CUBE, _GREYS])
_NEAREST_LEVEL = np.abs(np.arange(256)[:, None] - _LEVELS).argmin(axis=1)


def nearest(colors: NDArray[np.int64]) -> NDArray[np.int64]:
    """The palette number of each RGB colour in (..., 3): the nearer of its cube entry and its grey."""
    cube = FIRST + _NEAREST_LEVEL[colors] @ (36, 6, 1)
    grey = FIRST + len(_CUBE) + np.clip((colors.sum(axis=-1) - 9) // 30, 0, len(_GREYS) - 1)
    cube_error, grey_error = (np.square(COLORS[entry] - colors).sum(axis=-1) for entry in (cube, grey))
    return np.where(cube_error < grey_error, cube, grey)
