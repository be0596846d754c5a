"""DEC sixel: a picture as bands six pixels high, each painted one colour at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shotfind.engine import Pixels
from shotfind.tui.terminal import tmux
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.palette import adapted

BAND = 6
MAX_COLORS, SLOW_LINK_COLORS = 128, 32  # each doubling sends about a third more bytes
_PIXELS_FOR_A_COLOR = 64  # or a sliver's palette would cost more than its pixels
TMUX_LIMIT = 1 << 20  # tmux drops a longer sequence
_ERASE_CELL = "\x1b[X"
_DELETE_PICTURES_HERE = "\x1b_Ga=d,d=c,q=2\x1b\\"  # of kitty's protocol, which Konsole applies to sixel too
_BLANK = ord("?")  # the character for a column of six pixels is this plus their bits


def room(columns: int, rows: int, terminal: Terminal) -> tuple[int, int]:
    """As many of those cells as one picture may cover."""
    across, down = (terminal.sixel_side // pixels for pixels in terminal.cell_size)
    return min(columns, across), min(rows, down)


def reduced(picture: Pixels, columns: int, rows: int, terminal: Terminal) -> Image.Image:
    """The picture stretched over `columns` × `rows` cells, in as many colours as are worth sending."""
    width, height = columns * terminal.cell_size[0], rows * terminal.cell_size[1]
    height = max(height - height % BAND, BAND)  # tmux and Konsole round a part of a band up, and blank the line below
    image = Image.fromarray(picture).resize((width, height), Image.Resampling.BILINEAR)
    most = SLOW_LINK_COLORS if terminal.slow_link else MAX_COLORS
    return adapted(image, min(terminal.sixel_colors, most, max(width * height // _PIXELS_FOR_A_COLOR, 8)))


def draw(picture: Pixels, columns: int, rows: int, terminal: Terminal) -> str:
    """The sequence that draws it from the cursor."""
    sequence, colors = encode(reduced(picture, columns, rows, terminal)), min(terminal.sixel_colors, MAX_COLORS)
    while terminal.tmux and len(sequence) > TMUX_LIMIT - 100 and colors > 2:
        colors //= 2
        sequence = encode(reduced(picture, columns, rows, replace(terminal, sixel_colors=colors)))
    return sequence


def placed(sequence: str, column: int, row: int, terminal: Terminal) -> str:
    """`sequence` drawn at a cell of the screen, leaving the cursor where it was."""
    return _at_each(sequence, [(column, row)], terminal)


def erased(corners: Sequence[tuple[int, int]], terminal: Terminal) -> str:
    """Makes a terminal that `keeps_sixel` let go of the pictures that begin at those cells."""
    return _at_each(_ERASE_CELL if terminal.tmux_sixel else _DELETE_PICTURES_HERE, corners, terminal)


def _at_each(sequence: str, cells: Sequence[tuple[int, int]], terminal: Terminal) -> str:
    pane = tmux.pane() if terminal.tmux and not terminal.tmux_sixel else None
    left, top = pane.origin if pane else (0, 0)
    sequence = "".join(f"\x1b7\x1b[{top + row + 1};{left + column + 1}H{sequence}\x1b8" for column, row in cells)
    return tmux.wrap(sequence) if pane else sequence


def encode(image: Image.Image) -> str:
    """The sixel sequence of a palette image."""
    width, height = image.size
    palette = np.rint(np.reshape(image.getpalette() or [], (-1, 3)) / 2.55).astype(int)  # per cent
    registers = "".join(f"#{index};2;{r};{g};{b}" for index, (r, g, b) in enumerate(palette.tolist()))
    body = _body(np.asarray(image)).removeprefix("$")  # Konsole loses a colour whose definition is followed by it
    return f'\x1bP0;1q"1;1;{width};{height}{registers}{body}\x1b\\'


def _body(indices: NDArray[np.uint8]) -> str:
    position, bits, length = _runs(indices)
    width = indices.shape[1]
    stroke, x = np.divmod(position, width + 1)  # a stroke is one colour's pass along one band
    new_stroke = np.diff(stroke, prepend=-1) > 0
    new_band = np.diff(stroke >> 8, prepend=0) > 0
    gap = x - np.where(new_stroke, 0, np.roll(x + length, 1))

    # Each run fills a record of three zero-padded fields, and then the zeros are dropped.
    records = np.empty((len(position), 3), "S8")
    records[:, 0] = _stroke_starts()[new_stroke + new_band.astype(int), stroke & 255]
    records[:, 1] = _repeats(width)[gap, 0]
    records[:, 2] = _repeats(width)[length, bits]
    return records.tobytes().translate(None, b"\0").decode()


def _runs(indices: NDArray[np.uint8]) -> tuple[NDArray[np.int64], ...]:
    """Runs of like columns in drawing order: position (band, colour and x as one number), bits and length."""
    height, width = indices.shape
    band, dot = np.divmod(np.arange(height)[:, None], BAND)
    pixels = np.sort(((band * 256 + indices) * (width + 1) + np.arange(width)) << BAND | 1 << dot, axis=None)
    firsts = np.flatnonzero(np.diff(pixels >> BAND, prepend=-1))
    columns = np.bitwise_or.reduceat(pixels, firsts)
    starts = np.flatnonzero(np.diff(columns, prepend=columns[0]) != 1 << BAND)  # not the same bits, one along
    return columns[starts] >> BAND, columns[starts] & 63, np.diff(starts, append=len(columns))


@cache
def _stroke_starts() -> NDArray[np.bytes_]:
    """By colour: nothing; back to the left edge; down a band."""
    return np.array([[f"{move}#{color}" if move else "" for color in range(256)] for move in ("", "$", "-")], "S8")


@cache
def _repeats(width: int) -> NDArray[np.bytes_]:
    """By count and bits: the shortest way to write that many like columns."""
    characters = np.arange(_BLANK, _BLANK + 64, dtype=np.uint8).view("S1")
    counts = np.arange(width + 1)[:, None]
    spelled = np.strings.multiply(characters, np.minimum(counts, 3))
    return np.where(counts > 3, b"!" + counts.astype("S5") + characters, spelled).astype("S8")
