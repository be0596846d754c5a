"""The finer grid of colours."""

import math

from rich.segment import Segment
from textual import events
from textual.strip import Strip

from shotfind.engine import Color
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.state.query.palette import PICKER
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.lines import Lines, Ui

_COLUMNS, _ROWS = len(PICKER[0]), len(PICKER)
_WIDTH, _HEIGHT = 3, 2  # of a swatch, in cells; the grid fits beside the sketch in 80 columns


class Swatches(Lines):
    cursor = (0, 0)

    def draw(self, width: int, height: int) -> list[Strip]:
        def swatch(column: int, y: int) -> Segment:
            text = ("┌ ┐", "└ ┘")[y % _HEIGHT] if (column, y // _HEIGHT) == self.cursor else " " * _WIDTH
            return Segment(text, colored(None, PICKER[y // _HEIGHT][column]))

        return [Strip(swatch(column, y) for column in range(_COLUMNS)) for y in range(_ROWS * _HEIGHT)]


class ColorPicker(Dialog[Color]):
    def __init__(self, ui: Ui, color: Color) -> None:
        self._swatches = Swatches(ui)
        super().__init__(ui, "Colour", self._swatches)
        self._swatches.styles.width, self._swatches.styles.height = _COLUMNS * _WIDTH, _ROWS * _HEIGHT
        cells = [(column, row) for column in range(_COLUMNS) for row in range(_ROWS)]
        self._swatches.cursor = min(cells, key=lambda cell: math.dist(color, PICKER[cell[1]][cell[0]]))

    def action_move(self, columns: int, rows: int) -> None:
        column, row = self._swatches.cursor
        self._swatches.cursor = (column + columns) % _COLUMNS, (row + rows) % _ROWS
        self._swatches.redraw()

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * _ROWS // 2)

    def action_choose(self) -> None:
        column, row = self._swatches.cursor
        self.finish(PICKER[row][column])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        x, y = event.screen_offset - self._swatches.region.offset
        if 0 <= x < _COLUMNS * _WIDTH and 0 <= y < _ROWS * _HEIGHT:
            self.finish(PICKER[y // _HEIGHT][x // _WIDTH])
