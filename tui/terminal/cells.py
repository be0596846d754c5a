"""Pictures as coloured text, which every terminal can draw."""

from functools import partial
from itertools import pairwise, repeat

import numpy as np
from PIL import Image
from rich.segment import Segment
from rich_pixels import Renderer

from shotfind.engine import Pixels
from shotfind.tui.terminal import palette
from shotfind.tui.terminal.blocks import QUADRANTS, SEXTANTS
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.styles import NUMBERED, cell_styles

Line = list[Segment]
_segment = partial(tuple.__new__, Segment)  # skips the Python-level constructor of a named tuple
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
        # Pillow's vertical pass is the faster one, so it takes the whole picture.
        low = image.resize((image.width, self._blocks.down * rows), Image.Resampling.BOX)
        pattern, colors = self._blocks.fit(np.asarray(low.resize((2 * columns, low.height), Image.Resampling.BOX)))
        if self._truecolor:
            ink, paper = (colors + _STEP // 2) // _STEP * _STEP @ (1 << 16, 1 << 8, 1)
        else:
            ink, paper = NUMBERED + palette.nearest(colors)
        text = self._blocks.glyphs[np.where(ink == paper, 0, pattern)].tobytes().decode("utf-32-le")

        starts_run = np.ones((rows, columns), bool)
        starts_run[:, 1:] = (ink[:, 1:] != ink[:, :-1]) | (paper[:, 1:] != paper[:, :-1])
        starts = np.flatnonzero(starts_run).tolist()
        styles = cell_styles(ink[starts_run], paper[starts_run])
        texts = [text[start:end] for start, end in pairwise([*starts, len(text)])]
        segments = list(map(_segment, zip(texts, styles, repeat(None))))
        ends = starts_run.sum(axis=1).cumsum().tolist()
        return [segments[start:end] for start, end in pairwise([0, *ends])]


def ansi(picture: Pixels, columns: int, rows: int, terminal: Terminal) -> str:
    """Lines to print outside the app: the picture within `columns` × `rows` cells, in its own aspect."""
    image = Image.fromarray(picture)
    return escaped(BlockRenderer(terminal).lines(image, *terminal.fit(image.size, columns, rows)))


def escaped(lines: list[Line]) -> str:
    return "\n".join("".join(style.render(text) for text, style, _ in line if style) for line in lines)
