"""Turns pictures into Textual strips, by the best means that the terminal has."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

from PIL import Image
from rich.segment import Segment
from rich.style import Style
from textual.cache import LRUCache
from textual.strip import Strip

from shotfind.engine import Pixels
from shotfind.tui.terminal import palette
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty
from shotfind.tui.terminal.graphics.cells import Line, block_lines
from shotfind.tui.terminal.graphics.kitty_images import KittyImages
from shotfind.tui.terminal.graphics.sharpening import tagged
from shotfind.tui.terminal.graphics.sixel_writer import SixelWriter
from shotfind.tui.terminal.pacing import Pacer
from shotfind.tui.terminal.palette import NUMBERED, rich_color

T = TypeVar("T")
CACHED_PICTURES = 400
_BLACK = Style(bgcolor=rich_color(NUMBERED + palette.FIRST))


class SharedCache(Generic[T]):
    """Least recently used first out, for any thread."""

    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, T] = LRUCache(size)
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def clear(self) -> None:
        with self._lock:
            self._values.clear()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            value = self._values.get(key)
        if value is None:
            value = make()
            with self._lock:
                self._values[key] = value
        return value


class Painter:
    """Safe to call from any thread. `write` sends raw escape codes to the terminal."""

    def __init__(
        self, terminal: Terminal, write: Callable[[str], None], bars: Style = _BLACK, pacer: Pacer | None = None
    ) -> None:
        self.terminal = terminal
        self.sixel = SixelWriter(terminal, write, pacer)
        self._bars = bars
        self.kitty_images = KittyImages(terminal, write)
        self._cache = SharedCache[list[Strip]](CACHED_PICTURES)

    def strips(self, key: Hashable, picture: Pixels, columns: int, rows: int) -> list[Strip]:
        """Exactly `columns` × `rows` cells: the picture in its own aspect, between bars.

        In kitty, drawing a picture also sends it: draw only what will be shown.
        """
        if columns < 1 or rows < 1:
            return []
        blocks = self._blocks_to_sharpen if self.terminal.sharpens_tiles else self.blocks
        draw = self.placeholders if self.terminal.graphics == "kitty" else blocks
        return self._cache.get((key, columns, rows), lambda: draw(picture, columns, rows, self._bars))

    def blocks(
        self, picture: Pixels, columns: int, rows: int, margin: Style, room: tuple[int, int] | None = None
    ) -> list[Strip]:
        """Not cached. The picture takes at most `room` of the cells."""
        image = Image.fromarray(picture)
        width, height = self.terminal.fit(image.size, *(room or (columns, rows)))
        return _centered(block_lines(image, width, height, self.terminal), width, columns, rows, margin)

    def _blocks_to_sharpen(self, picture: Pixels, columns: int, rows: int, margin: Style) -> list[Strip]:
        image = Image.fromarray(picture)
        width, height = self.terminal.fit(image.size, columns, rows)
        lines = tagged(block_lines(image, width, height, self.terminal), image, width)
        return _centered(lines, width, columns, rows, margin)

    def placeholders(self, picture: Pixels, columns: int, rows: int, margin: Style) -> list[Strip]:
        """Not cached."""
        image = Image.fromarray(picture)
        width, height = self.terminal.fit(image.size, columns, min(rows, len(kitty.MARKS)))
        return _centered(self.kitty_images.send(image, width, height, margin), width, columns, rows, margin)

    def close(self) -> None:
        """Frees the terminal's copies. Call it before the app leaves the alternate screen, which holds them."""
        self.kitty_images.close()


def _centered(lines: list[Line], width: int, columns: int, rows: int, margin: Style) -> list[Strip]:
    left, top = (columns - width) // 2, (rows - len(lines)) // 2
    before, after = ([Segment(" " * count, margin)] if count else [] for count in (left, columns - width - left))
    blank = [Strip.blank(columns, margin)]
    middle = [Strip([*before, *line, *after], columns) for line in lines]
    return blank * top + middle + blank * (rows - top - len(lines))
