"""Rows of captioned pictures from anywhere: the library, a file or the web."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from textual import events
from textual.strip import Strip

from shotfind.engine import Pixels
from shotfind.tui.printable import printable
from shotfind.tui.state.layout import GAP, picture_rows, picture_width
from shotfind.tui.widgets.drawing.renderer import TILES
from shotfind.tui.widgets.drawing.text import wrapped
from shotfind.tui.widgets.lines import Lines, Ui, centered_line, text_line


class Card(NamedTuple):
    key: Hashable  # equal keys mean equal pictures
    picture: Callable[[], Pixels] | None  # called in the drawing thread
    captions: Sequence[tuple[str, str]] = ()  # each line's left and right side
    selected: bool = False


class PictureGrid(Lines):
    def __init__(self, ui: Ui, priority: int = TILES) -> None:
        super().__init__(ui)
        self._priority = priority
        self._rows: Sequence[Sequence[Card]] = ()
        self._message = ""
        self._columns = self._width = self._height = 1  # the last two are a picture's, in cells
        self._asked: dict[int, Hashable] = {}  # by row
        self._painted: dict[int, list[Strip]] = {}
        self._row_at: list[int] = []  # by line

    def show(self, rows: Sequence[Sequence[Card]], columns: int) -> None:
        self._rows, self._columns, self._message = rows, columns, ""
        self._paint()

    def show_in_rows(self, cards: Sequence[Card], columns: int) -> None:
        self.show([cards[first : first + columns] for first in range(0, len(cards), columns)], columns)

    def explain(self, message: str) -> None:
        self._rows, self._message = (), printable(message)
        self.redraw()

    def on_unmount(self) -> None:
        self._rows = ()  # their cards can hold library files open

    def on_resize(self) -> None:
        self._paint()

    def _paint(self) -> None:
        (width, height), rows = self.size, self._rows
        if rows and width:
            captions = sum(max((len(card.captions) for card in row), default=0) for row in rows)
            widest = max(1, (width + GAP) // self._columns - GAP)
            lines = max(1, min(picture_rows(widest), (height - captions) // len(rows)))
            size = min(widest, picture_width(lines)), lines
            if size != (self._width, self._height):
                (self._width, self._height), self._painted = size, {}
            for index, row in enumerate(rows):
                wanted = size, tuple(card.key if card.picture else None for card in row)
                if self._asked.get(index) != wanted:
                    self._asked[index] = wanted
                    paint = partial(self._pictures, row, *size)
                    self.ui.renderer.submit((self, index), paint, partial(self._present, index), self._priority)
        self.redraw()

    def _pictures(self, row: Sequence[Card], width: int, height: int) -> list[Strip]:
        renderer, blank = self.ui.renderer, [Strip.blank(width, self.ui.theme.text)] * height
        cards = [renderer.painter.strips(c.key, c.picture(), width, height) if c.picture else blank for c in row]
        lines = [self._side_by_side(parts) for parts in zip(*cards, strict=True)]
        renderer.count(lines)
        return lines

    def _side_by_side(self, parts: Sequence[Strip]) -> Strip:
        gap = Strip.blank(GAP, self.ui.theme.text)
        return Strip.join(strip for part in parts for strip in (part, gap))

    def _present(self, index: int, lines: list[Strip]) -> None:
        self._painted[index] = lines
        self.redraw()

    def _captions(self, card: Card) -> list[Strip]:
        theme, lines = self.ui.theme, []
        for number, (left, right) in enumerate(card.captions):
            plain, strong = (theme.selected,) * 2 if card.selected and not number else (theme.faint, theme.text)
            tail = [(f" {right}" if right else "", strong)]
            lines.append(text_line(self._width, plain, [(printable(left), plain)], tail))
        return lines

    def draw(self, width: int, height: int) -> list[Strip]:
        background = self.ui.theme.text
        blank = Strip.blank(self._width, background)
        if self._message:
            rows = wrapped([(self._message, background)], width - 2, height)
            message = [centered_line(width, background, row) for row in rows]
            return [blank] * ((height - len(message)) // 2) + message
        lines: list[Strip] = []
        self._row_at = []
        for index, row in enumerate(self._rows):
            lines += self._painted.get(index) or [blank] * self._height
            lines += map(self._side_by_side, zip_longest(*map(self._captions, row), fillvalue=blank))
            self._row_at += [index] * (len(lines) - len(self._row_at))
        return lines

    async def on_click(self, event: events.Click) -> None:
        row, column = dict(enumerate(self._row_at)).get(event.y, -1), event.x // (self._width + GAP)
        if 0 <= row < len(self._rows) and 0 <= column < len(self._rows[row]):
            await self.point(row, column)

    async def point(self, row: int, column: int) -> None:
        await self.run_action(f"screen.point({row}, {column})")
