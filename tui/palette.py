"""The colours that a sketch is painted with."""

from __future__ import annotations

import colorsys
from typing import NamedTuple

from shotfind.engine import Color


class Swatch(NamedTuple):
    name: str
    color: Color


PALETTE = (
    Swatch("sky", (120, 170, 225)),
    Swatch("sea", (45, 95, 160)),
    Swatch("grass", (115, 150, 65)),
    Swatch("forest", (50, 80, 45)),
    Swatch("sand", (210, 190, 150)),
    Swatch("skin", (205, 145, 115)),
    Swatch("brown", (110, 75, 50)),
    Swatch("red", (190, 40, 40)),
    Swatch("white", (240, 240, 240)),
    Swatch("black", (15, 15, 15)),
    Swatch("silver", (175, 178, 182)),
    Swatch("grey", (110, 110, 112)),
    Swatch("night", (40, 48, 75)),
    Swatch("orange", (225, 130, 40)),
    Swatch("yellow", (230, 205, 75)),
    Swatch("purple", (140, 80, 155)),
)

_HUES = (0, 18, 32, 48, 70, 100, 140, 175, 198, 215, 235, 275, 320)  # degrees; closest where footage is
# Saturation and value, from pale through vivid to dark. Most of what a camera sees is muted.
_TONES = (
    (0.15, 0.95),
    (0.4, 0.9),
    (0.8, 0.9),
    (0.25, 0.7),
    (0.55, 0.65),
    (0.85, 0.55),
    (0.3, 0.42),
    (0.6, 0.25),
)


def _from_hsv(hue: float, saturation: float, value: float) -> Color:
    red, green, blue = colorsys.hsv_to_rgb(hue / 360, saturation, value)
    return round(red * 255), round(green * 255), round(blue * 255)


# The finer picker's rows: a grey, from white down to black, and then every hue in one tone.
PICKER: tuple[tuple[Color, ...], ...] = tuple(
    (_from_hsv(0, 0, 1 - row / (len(_TONES) - 1)), *(_from_hsv(hue, *tone) for hue in _HUES))
    for row, tone in enumerate(_TONES)
)
