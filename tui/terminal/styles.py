"""Rich styles by the thousand: making them, not fitting the glyphs, is what a page of tiles costs."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rich.color import Color, ColorType
from rich.color_triplet import ColorTriplet
from rich.style import Style

from shotfind.tui.terminal import palette

NUMBERED = 1 << 24  # a colour's code is 0xRRGGBB, or this plus a palette number
_FIELDS = np.array([f";{value}" for value in range(256)], "S4")


@lru_cache(maxsize=1024)
def rich_color(code: int) -> Color:
    if code < NUMBERED:
        return Color("", ColorType.TRUECOLOR, None, ColorTriplet._make(code.to_bytes(3)))
    # Without a triplet, Textual would turn the entry into RGB and Rich would then guess it back.
    number = code - NUMBERED
    return Color("", ColorType.EIGHT_BIT, number, ColorTriplet._make(palette.COLORS[number].tolist()))


class CellStyle(Style):
    """Two colours, with the escape code that Rich would work out. Its Color objects are made on demand."""

    __slots__ = ("_ink", "_paper")
    _link = _meta = None
    _link_id = ""
    _attributes = _set_attributes = 0
    _null = False

    def __init__(self, escape_code: str, ink: int, paper: int) -> None:
        self._ansi, self._ink, self._paper = escape_code, ink, paper
        self._hash = hash(escape_code)
        self._style_definition = None

    @property
    def color(self) -> Color | None:
        return None if self._ink == self._paper else rich_color(self._ink)

    @property
    def bgcolor(self) -> Color:
        return rich_color(self._paper)

    _color, _bgcolor = color, bgcolor


def cell_styles(ink: NDArray[np.int64], paper: NDArray[np.int64]) -> list[Style]:
    """A style for each pair of codes, all of one kind. Where the two are equal, ink is left out."""
    kind, shifts = (b"8;5", [0]) if ink[0] >= NUMBERED else (b"8;2", [16, 8, 0])
    # Each style fills a record of zero-padded fields, for ink and for paper, and then the zeros are dropped.
    records = np.empty((len(ink), 2, len(shifts) + 2), "S4")
    records[..., 0] = b"3" + kind, b"4" + kind
    records[..., 1:-1] = _FIELDS[np.array([ink, paper]).T[..., None] >> shifts & 255]
    records[..., -1] = b";", b" "
    records[ink == paper, 0] = b""
    escape_codes = records.tobytes().translate(None, b"\0").decode().split()
    return list(map(CellStyle, escape_codes, ink.tolist(), paper.tolist()))
