"""Block glyphs, and the glyph and two colours that come closest to each cell of a picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine import Pixels

FLAT = 4.0  # RMS levels of contrast below which a cell is a space, at half the bytes of a glyph


class Fit(NamedTuple):
    pattern: NDArray[np.int64]  # (rows, columns): the index of a glyph, 0 for a space
    colors: NDArray[np.int64]  # (2, rows, columns, 3): ink, then paper


class Blocks:
    """Glyphs that split a cell into 2 × `down` dots. Bit n of a glyph's index inks dot n, in reading order.

    The last dot is never inked, since swapping the two colours gives those patterns.
    """

    def __init__(self, glyphs: str, down: int) -> None:
        self.glyphs = np.array(list(glyphs), dtype="<U1")
        self.down = down
        dots = 2 * down
        self._ink = (np.arange(len(glyphs))[:, None] >> np.arange(dots) & 1).astype(np.float32)
        inked = self._ink.sum(axis=1)
        self._shares = np.stack([1 / np.maximum(inked, 1), -1 / (dots - inked)])

    def fit(self, picture: Pixels) -> Fit:
        """The least-squares fit of every cell, to a picture with one pixel for each dot."""
        rows, columns, dots = len(picture) // self.down, picture.shape[1] // 2, 2 * self.down
        by_dot = picture.reshape(rows, self.down, columns, 2, 3).transpose(1, 3, 4, 0, 2)
        cells = by_dot.astype(np.float32, order="C").reshape(dots, -1)
        mean = cells.sum(axis=0) / dots
        sums = (self._ink @ (cells - mean)).reshape(len(self._ink), 3, -1)  # (pattern, channel, cell)
        # A split lowers the squared error by its between-class variance, as in Otsu's method.
        gain = np.square(sums).sum(axis=1) * (self._shares[0] - self._shares[1])[:, None]
        gain[0] = FLAT**2 * 3 * dots
        pattern = gain.argmax(axis=0)
        chosen = sums[pattern, :, np.arange(len(pattern))]
        colors = mean.reshape(3, -1).T + chosen * self._shares[:, pattern, None]
        return Fit(pattern.reshape(rows, columns), np.rint(colors).astype(int).reshape(2, rows, columns, 3))


QUADRANTS = Blocks(" ▘▝▀▖▌▞▛", down=2)
# Unicode's run of sextants leaves out the left half, which it already had.
SEXTANTS = Blocks("".join([" ", *map(chr, range(0x1FB00, 0x1FB14)), "▌", *map(chr, range(0x1FB14, 0x1FB1E))]), down=3)
