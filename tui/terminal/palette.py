"""Palettes: the fixed one of a 256-colour terminal (a 6×6×6 cube, then 24 greys), or a picture's own."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.color import Color, ColorType
from rich.color_triplet import ColorTriplet

NUMBERED = 1 << 24  # a colour's code is 0xRRGGBB, or this plus a palette number
FIRST = 16  # the entries below this follow the user's theme
COLORS = np.array(
    [(0, 0, 0)] * FIRST
    + list(product((0, 95, 135, 175, 215, 255), repeat=3))
    + [(level,) * 3 for level in range(8, 239, 10)]
)
# Y'CbCr with the chroma doubled. By plain RGB distance the dense greys win, and a lawn turns grey.
SPACE = np.array([[0.299, 0.587, 0.114], [-0.338, -0.662, 1.0], [1.0, -0.838, -0.162]]).T
_ENTRIES = COLORS[FIRST:] @ SPACE
# Half the squared distance, less a constant, is |entry|² / 2 − colour · entry: one product with (r, g, b, 1).
_DISTANCES = np.vstack([-SPACE @ _ENTRIES.T, np.square(_ENTRIES).sum(axis=1) / 2]).astype(np.float32, order="C")


def nearest(colors: NDArray[np.int64]) -> NDArray[np.int64]:
    """The palette number of each RGB colour in (..., 3)."""
    points = np.ones((colors.size // 3, 4), np.float32)
    points[:, :3] = colors.reshape(-1, 3)
    return np.reshape(FIRST + np.argmin(points @ _DISTANCES, axis=1), colors.shape[:-1])


def adapted(image: Image.Image, colors: int) -> Image.Image:
    """In colours chosen by median cut from a sample. Not dithered, since noise does not compress."""
    sample = image.resize((64, 36), Image.Resampling.NEAREST)
    return image.quantize(palette=sample.quantize(colors), dither=Image.Dither.NONE)


@lru_cache(maxsize=1024)
def rich_color(code: int) -> Color:
    if code < NUMBERED:
        return Color("", ColorType.TRUECOLOR, None, ColorTriplet(*code.to_bytes(3)))
    # Without a triplet, Textual would turn the entry into RGB and Rich would then guess it back.
    number = code - NUMBERED
    return Color("", ColorType.EIGHT_BIT, number, ColorTriplet(*COLORS[number].tolist()))
