"""The palette, under the sketch's canvas. Where that is narrow, the palette reaches out to the left."""

from collections.abc import Callable

from rich.segment import Segment
from textual import events
from textual.geometry import Size
from textual.strip import Strip

from shotfind.engine import Color
from shotfind.tui.state.query.palette import PALETTE
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.lines import Lines, Ui

_LEAST_WIDTH = 3 * len(PALETTE)  # a letter, and a space on either side


class PaletteBar(Lines):
    DEFAULT_CSS = "PaletteBar { position: absolute; overlay: screen; height: 1; display: none; }"

    def __init__(self, ui: Ui, on_pick: Callable[[Color], None]) -> None:
        super().__init__(ui)
        self._on_pick = on_pick

    def fit(self, canvas: Size, room: int) -> None:
        """Lie on the canvas's last line, and end where it does. `room` is the cells from there to the screen's side."""
        width = min(max(canvas.width, _LEAST_WIDTH), room)
        self.styles.width, self.styles.offset = width, (canvas.width - width, canvas.height - 1)

    def _index_at(self, x: int, width: int) -> int:
        return x * len(PALETTE) // width

    def draw(self, width: int, height: int) -> list[Strip]:
        indices = [self._index_at(x, width) for x in range(width)]
        swatches = []
        for index in dict.fromkeys(indices):
            (name, color), cells = PALETTE[index], indices.count(index)
            swatches.append(Segment(self.ui.keymap.first(f"paint_{name}").center(cells)[:cells], colored(None, color)))
        return [Strip(swatches, width)]

    def on_mouse_down(self, event: events.MouseDown) -> None:
        event.stop()
        self._on_pick(PALETTE[self._index_at(event.x, self.size.width)].color)
