"""Sends sixel pictures to the app's screen. On a slow link they go in slices, between which a key can be echoed."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from textual.geometry import Offset

from shotfind.engine import Pixels
from shotfind.tui.terminal.detection import Terminal, window_cell_size
from shotfind.tui.terminal.graphics import sixel
from shotfind.tui.terminal.pacing import FRAME, WINDOW, Pacer

SLOW_LINK_REST = 0.6  # seconds without a key; longer than the pause between two words
_SLICE = WINDOW // 4  # bytes
_SLOW_RATE = 200_000  # bytes a second, for a slow link behind tmux, which hides from the pacer what has arrived


class Slice(NamedTuple):
    column: int  # within its picture
    sequence: str


class SixelWriter:
    def __init__(self, terminal: Terminal, write: Callable[[str], None], pacer: Pacer | None) -> None:
        self._terminal, self._write, self._pacer = terminal, write, pacer
        self._follows_font = window_cell_size() == terminal.cell_size
        self._turn = asyncio.Lock()

    @property
    def terminal(self) -> Terminal:
        """With the size that its cells have now."""
        cell_size = window_cell_size() if self._follows_font else None
        return replace(self._terminal, cell_size=cell_size or self._terminal.cell_size)

    @property
    def is_slow(self) -> bool:
        return self._terminal.slow_link or (self._pacer is not None and self._pacer.slow)

    def slices(self, picture: Pixels, columns: int, rows: int) -> list[Slice]:
        """For any thread. They share one palette, so that no seams show."""
        terminal = self.terminal
        if not self.is_slow or terminal.tmux_sixel:
            return [Slice(0, sixel.draw(picture, columns, rows, terminal))]
        image, cell_width = sixel.reduced(picture, columns, rows, terminal), terminal.cell_size[0]
        count = min(math.ceil(len(sixel.encode(image)) / _SLICE), columns)
        return [
            Slice(left, sixel.encode(image.crop((left * cell_width, 0, right * cell_width, image.height))))
            for left, right in pairwise(columns * part // count for part in range(count + 1))
        ]

    async def send(
        self, slices: Sequence[Slice], at: Offset, is_wanted: Callable[[], bool], sent: list[Offset]
    ) -> bool:
        """Whether all went. Each adds its corner to `sent`."""
        async with self._turn:
            for column, sequence in slices:
                corner = at + Offset(column, 0)
                codes = await asyncio.to_thread(sixel.placed, sequence, *corner, self._terminal)
                while not self._has_room(len(codes)):
                    await asyncio.sleep(FRAME)
                if not is_wanted():
                    return False
                self._write(codes)
                sent.append(corner)
                if self._terminal.tmux and self._terminal.slow_link:
                    await asyncio.sleep(len(codes) / _SLOW_RATE)
        return True

    def erase(self, sent: Sequence[Offset]) -> None:
        """Call this before text is written over those slices."""
        if sent and self._terminal.keeps_sixel:
            self._write(sixel.erased(sent, self._terminal))

    def _has_room(self, size: int) -> bool:
        if self._pacer is None:
            return True
        return self._pacer.has_room(size) and (not self.is_slow or self._pacer.seconds_since_key >= SLOW_LINK_REST)
