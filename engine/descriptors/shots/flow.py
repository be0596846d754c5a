"""What changes from frame to frame, less what motion accounts for (Lucas and Kanade 1981, by blocks)."""

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.shots.frames import CELL, Pictures

BLOCK_ROWS, BLOCK_COLUMNS = 3, 4  # cells that move as one
DAMPING = 0.5  # squared grey levels a pixel; a block with less slope than this stays put


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def unmoved_changes(pictures: Pictures, cells: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each cell's change since the frame before. Motion is taken out of luma alone."""
    changes = np.zeros_like(cells)
    for frame in range(1, len(cells)):
        changes[frame] = cells[frame] - cells[frame - 1]
        slopes = _slopes(pictures[frame - 1, 0], pictures[frame, 0])
        for top in range(0, cells.shape[2], BLOCK_ROWS):
            _take_out_motion(slopes, top, changes[frame, 0])
    return changes


@njit(cache=True, nogil=True, fastmath=True)
def _slopes(old: NDArray[np.uint8], new: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Luma's slope across, down and through time, as (3, height, width)."""
    height, width = old.shape
    mean, slopes = np.empty((height, width), np.float32), np.empty((3, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            mean[y, x] = (np.float32(old[y, x]) + np.float32(new[y, x])) * np.float32(0.5)
            slopes[2, y, x] = np.float32(new[y, x]) - np.float32(old[y, x])
    for y in range(height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            slopes[1, y, x] = (mean[below, x] - mean[above, x]) * np.float32(1 / (below - above))
        for x in range(width - 2):
            slopes[0, y, x + 1] = (mean[y, x + 2] - mean[y, x]) * np.float32(0.5)
        slopes[0, y, 0], slopes[0, y, -1] = mean[y, 1] - mean[y, 0], mean[y, -1] - mean[y, -2]
    return slopes


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _take_out_motion(slopes: NDArray[np.float32], top: int, changes: NDArray[np.float32]) -> None:
    """Fit a shift and a change of brightness to each block of the row of blocks at `top`, and subtract the shift."""
    height, width = BLOCK_ROWS * CELL, BLOCK_COLUMNS * CELL
    for left in range(0, changes.shape[1], BLOCK_COLUMNS):
        sx = sy = st = xx = xy = yy = xt = yt = np.float32(0)
        for y in range(np.uint64(top * CELL), np.uint64(top * CELL + height)):
            for x in range(np.uint64(left * CELL), np.uint64(left * CELL + width)):
                dx, dy, dt = slopes[0, y, x], slopes[1, y, x], slopes[2, y, x]
                sx, sy, st = sx + dx, sy + dy, st + dt
                xx, xy, yy, xt, yt = xx + dx * dx, xy + dx * dy, yy + dy * dy, xt + dx * dt, yt + dy * dt
        count = height * width
        a, b, c = xx - sx * sx / count + DAMPING * count, xy - sx * sy / count, yy - sy * sy / count + DAMPING * count
        p, q = xt - sx * st / count, yt - sy * st / count
        across, down = (c * p - b * q) / (a * c - b * b), (a * q - b * p) / (a * c - b * b)
        for row in range(top, top + BLOCK_ROWS):
            for column in range(left, left + BLOCK_COLUMNS):
                sx = sy = np.float32(0)
                for y in range(CELL):
                    for x in range(CELL):
                        at = np.uint64(row * CELL + y), np.uint64(column * CELL + x)
                        sx, sy = sx + slopes[0, at[0], at[1]], sy + slopes[1, at[0], at[1]]
                changes[row, column] -= (across * sx + down * sy) / CELL**2
