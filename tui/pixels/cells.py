"""Pictures as coloured text, which every terminal can draw."""

from functools import lru_cache

import numpy as np
from PIL import Image
from rich.color import Color, ColorSystem, ColorType
from rich.color_triplet import ColorTriplet
from rich.segment import Segment
from rich.style import Style
from rich_pixels import Renderer

from shotfind.engine import Pixels
from shotfind.tui.pixels import palette
from shotfind.tui.pixels.blocks import QUADRANTS, SEXTANTS
from shotfind.tui.pixels.terminal import Terminal

Line = list[Segment]
_NUMBERED = 1 << 24  # a colour is 0xRRGGBB, or this plus a palette number
_STEP = 3  # rounding to this many levels is invisible, and lets neighbours share a run


class BlockRenderer(Renderer):
    """A rich-pixels renderer that averages areas and fits all cells at once."""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self._blocks = SEXTANTS if terminal.graphics == "sextants" else QUADRANTS
        self._truecolor = terminal.truecolor

    def render(self, image: Image.Image, resize: tuple[int, int] | None) -> list[Segment]:
        """As in rich-pixels' half-cell renderer, a cell is one unit of `resize` wide and two high."""
        width, height = resize or image.size
        lines = self.lines(image.convert("RGB"), width, (height + 1) // 2)
        return [segment for line in lines for segment in (*line, Segment.line())]

    def lines(self, image: Image.Image, columns: int, rows: int) -> list[Line]:
        """The image stretched over the cells, with one segment for each run of like colours."""
        size = (2 * columns, self._blocks.down * rows)
        pattern, colors = self._blocks.fit(np.asarray(image.resize(size, Image.Resampling.BOX)))
        if self._truecolor:
            ink, paper = (colors + _STEP // 2) // _STEP * _STEP @ (1 << 16, 1 << 8, 1)
        else:
            ink, paper = _NUMBERED + palette.nearest(colors)
        text = self._blocks.glyphs[np.where(ink == paper, 0, pattern)].tobytes().decode("utf-32-le")

        starts_run = np.ones((rows, columns), bool)
        starts_run[:, 1:] = (ink[:, 1:] != ink[:, :-1]) | (paper[:, 1:] != paper[:, :-1])
        starts = np.flatnonzero(starts_run).tolist()
        styles = map(_style, ink[starts_run].tolist(), paper[starts_run].tolist())
        runs = zip(starts, [*starts[1:], len(text)], styles, strict=True)
        segments = [Segment(text[start:end], style) for start, end, style in runs]
        ends = starts_run.sum(axis=1).cumsum().tolist()
        return [segments[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def numbered_color(number: int) -> Color:
    """A palette entry. Without its triplet, Textual would turn it into RGB and Rich would guess it back."""
    return Color("", ColorType.EIGHT_BIT, number, ColorTriplet(*palette.COLORS[number].tolist()))


@lru_cache(maxsize=1 << 16)
def _color(code: int) -> tuple[Color, str]:
    """A colour, and its part of an SGR sequence."""
    if code >= _NUMBERED:
        return numbered_color(code - _NUMBERED), f"5;{code - _NUMBERED}"
    red, green, blue = code.to_bytes(3)
    return Color("", ColorType.TRUECOLOR, None, ColorTriplet(red, green, blue)), f"2;{red};{green};{blue}"


def _style(ink: int, paper: int) -> Style:
    # Filling Rich's memo of the escape code here costs a tenth of letting it work the code out.
    background, background_code = _color(paper)
    if ink == paper:
        style = Style.from_color(None, background)
        style._ansi = f"48;{background_code}"
    else:
        foreground, foreground_code = _color(ink)
        style = Style.from_color(foreground, background)
        style._ansi = f"38;{foreground_code};48;{background_code}"
    return style


def ansi(picture: Pixels, columns: int, rows: int, terminal: Terminal) -> str:
    """Lines to print outside the app: the picture within `columns` × `rows` cells, in its own aspect."""
    image = Image.fromarray(picture)
    lines = BlockRenderer(terminal).lines(image, *terminal.fit(image.size, columns, rows))
    system = ColorSystem.TRUECOLOR if terminal.truecolor else ColorSystem.EIGHT_BIT
    return "\n".join(
        "".join(style.render(text, color_system=system) for text, style, _ in line if style) for line in lines
    )
