"""The colours that a sketch is painted with."""

from __future__ import annotations

import colorsys
from collections.abc import Callable
from typing import Literal, NamedTuple

from shotfind.engine import Color


class Swatch(NamedTuple):
    name: str
    color: Color


PALETTE = (
    Swatch("sky", (110, 168, 222)),
    Swatch("blue", (40, 100, 195)),
    Swatch("grass", (125, 155, 65)),
    Swatch("forest", (58, 88, 50)),
    Swatch("sand", (205, 188, 145)),
    Swatch("skin", (185, 135, 105)),
    Swatch("brown", (92, 65, 44)),
    Swatch("red", (170, 48, 44)),
    Swatch("white", (232, 234, 234)),
    Swatch("black", (18, 17, 18)),
    Swatch("silver", (175, 175, 178)),
    Swatch("grey", (118, 118, 118)),
    Swatch("slate", (58, 62, 72)),
    Swatch("orange", (215, 120, 40)),
    Swatch("yellow", (222, 200, 75)),
    Swatch("purple", (125, 80, 150)),
    # These were fitted to the colours of real footage that the others and their shades came least near.
    Swatch("navy", (32, 41, 78)),
    Swatch("mint", (63, 198, 147)),
    Swatch("teal", (81, 132, 130)),
    Swatch("pink", (228, 186, 196)),
    Swatch("maroon", (45, 18, 19)),
    Swatch("ice", (192, 237, 250)),
    Swatch("lavender", (138, 143, 171)),
    Swatch("moss", (40, 46, 29)),
    Swatch("olive", (123, 118, 76)),
    Swatch("mauve", (119, 82, 89)),
)

Shade = Literal["lighter", "darker", "duller"]
_LIGHT_STEP = 34  # of 255: over half the way from one grey of the palette to the next
_KEPT_CHROMA = 0.52


def _lit(color: Color, by: int) -> Color:
    red, green, blue = (min(max(channel + by, 0), 255) for channel in color)
    return red, green, blue


def _dulled(color: Color) -> Color:
    grey = luma(color)
    red, green, blue = (round(grey + (channel - grey) * _KEPT_CHROMA) for channel in color)
    return red, green, blue


def luma(color: Color) -> float:
    return 0.3 * color[0] + 0.59 * color[1] + 0.11 * color[2]


SHADES: dict[Shade, Callable[[Color], Color]] = {
    "lighter": lambda color: _lit(color, _LIGHT_STEP),
    "darker": lambda color: _lit(color, -_LIGHT_STEP),
    "duller": _dulled,
}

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
