"""Pictures as coloured text, which every terminal can draw."""

from functools import partial
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.segment import Segment
from rich.style import Style

from shotfind.tui.terminal import palette
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics.blocks import QUADRANTS, SEXTANTS
from shotfind.tui.terminal.internals import CellStyle

Line = list[Segment]
_segment = partial(tuple.__new__, Segment)  # skips the Python-level constructor of a named tuple
_STEP = 3  # rounding to this many levels is invisible, and lets neighbours share a run
_FIELDS = np.array([f";{value}" for value in range(256)], "S4")


def block_lines(image: Image.Image, columns: int, rows: int, terminal: Terminal) -> list[Line]:
    """The image stretched over the cells, with one segment for each run of like colours."""
    blocks = SEXTANTS if terminal.graphics == "sextants" else QUADRANTS
    # Pillow's vertical pass is the faster one, so it takes the whole picture.
    low = image.resize((image.width, blocks.down * rows), Image.Resampling.BOX)
    pattern, colors = blocks.fit(np.asarray(low.resize((2 * columns, low.height), Image.Resampling.BOX)))
    if terminal.truecolor:
        ink, paper = (colors + _STEP // 2) // _STEP * _STEP @ (1 << 16, 1 << 8, 1)
    else:
        ink, paper = palette.NUMBERED + palette.nearest(colors)
    text = blocks.glyphs[np.where(ink == paper, 0, pattern)].tobytes().decode("utf-32-le")

    starts_run = np.ones((rows, columns), bool)
    starts_run[:, 1:] = (ink[:, 1:] != ink[:, :-1]) | (paper[:, 1:] != paper[:, :-1])
    starts = np.flatnonzero(starts_run).tolist()
    styles = _styles(ink[starts_run], paper[starts_run])
    texts = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    segments = list(map(_segment, zip(texts, styles, repeat(None))))
    ends = starts_run.sum(axis=1).cumsum().tolist()
    return [segments[start:end] for start, end in pairwise([0, *ends])]


def _styles(ink: NDArray[np.int64], paper: NDArray[np.int64]) -> list[Style]:
    """A style for each pair of codes, all of one kind. Where the two are equal, ink is left out.

    Making styles, not fitting glyphs, is what a page of tiles costs, so their escape codes are built in bulk.
    """
    kind, shifts = (b"8;5", [0]) if ink[0] >= palette.NUMBERED else (b"8;2", [16, 8, 0])
    # Each style fills a record of zero-padded fields, for ink and for paper, and then the zeros are dropped.
    records = np.empty((len(ink), 2, len(shifts) + 2), "S4")
    records[..., 0] = b"3" + kind, b"4" + kind
    records[..., 1:-1] = _FIELDS[np.array([ink, paper]).T[..., None] >> shifts & 255]
    records[..., -1] = b";", b" "
    records[ink == paper, 0] = b""
    escape_codes = records.tobytes().translate(None, b"\0").decode().split()
    return list(map(CellStyle, escape_codes, ink.tolist(), paper.tolist()))


def escaped(lines: list[Line]) -> str:
    return "\n".join("".join(style.render(text) for text, style, _ in line if style) for line in lines)
