"""The 240 fixed colours of a 256-colour terminal: a 6×6×6 cube, then 24 greys."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

FIRST = 16  # the entries below this follow the user's theme
COLORS = np.array(
    [(0, 0, 0)] * FIRST
    + list(product((0, 95, 135, 175, 215, 255), repeat=3))
    + [(level,) * 3 for level in range(8, 239, 10)]
)
# Y'CbCr with the chroma doubled. By plain RGB distance the dense greys win, and a lawn turns grey.
SPACE = np.array([[0.299, 0.587, 0.114], [-0.338, -0.662, 1.0], [1.0, -0.838, -0.162]], np.float32).T
_ENTRIES = COLORS[FIRST:].astype(np.float32) @ SPACE
_HALF_NORMS = np.square(_ENTRIES).sum(axis=1) / 2


def nearest(colors: NDArray[np.int64]) -> NDArray[np.int64]:
    """The palette number of each RGB colour in (..., 3)."""
    closeness = colors.astype(np.float32) @ SPACE @ _ENTRIES.T - _HALF_NORMS
    return FIRST + np.argmax(closeness, axis=-1)
