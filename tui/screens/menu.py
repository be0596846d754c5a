"""A list to choose from or to adjust. It draws only the rows in view, so it may hold every file."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from textual import events
from textual.geometry import Offset
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from shotfind.engine import Color
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.lines import Lines, Ui, shortened, text_line

T = TypeVar("T")


def cycled(choices: Sequence[T], choice: T, direction: int) -> T:
    return choices[(choices.index(choice) + direction) % len(choices)]


class Row(NamedTuple):
    label: str
    value: str = ""
    choose: Callable[[], object] | None = None  # a screen that it returns is opened
    adjust: Callable[[int], object] | None = None  # by -1 or 1
    closes: bool = False
    swatch: Color | None = None
    note: str = ""  # shown below the list while the cursor is here


class Rows(Lines):
    rows: Sequence[Row] = ()
    cursor = 0

    @property
    def page_size(self) -> int:
        return max(1, self.outer_size.height - 2)

    def show(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.move_to(self.cursor)

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self.redraw()

    def index_at(self, on_screen: Offset) -> int | None:
        """The row that is drawn there. The note and the blank lines above it are none."""
        x, y = on_screen - self.region.offset
        index = self.cursor // self.page_size * self.page_size + y
        return index if 0 <= x < self.region.width and 0 <= y < self.page_size and index < len(self.rows) else None

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, top = self.ui.theme, self.cursor // self.page_size * self.page_size
        lines = []
        for index, row in enumerate(self.rows[top : top + self.page_size], top):
            style, faint = (theme.selected,) * 2 if index == self.cursor else (theme.text, theme.faint)
            swatch = [("    ", colored(None, row.swatch))] if row.swatch else []
            value = f"‹ {row.value} ›" if row.adjust else row.value
            right = [(shortened(f" {value} ", width // 2), faint)]
            lines.append(text_line(width, style, [*swatch, (f" {row.label}", style)], right))
        note = self.rows[self.cursor].note if self.rows else ""
        position = f" {self.cursor + 1:,} of {len(self.rows):,}" if len(self.rows) > self.page_size else ""
        blanks = [Strip.blank(width, theme.text)] * (height - len(lines) - 1)
        return [*lines, *blanks, text_line(width, theme.text, [(f" {note}", theme.faint)], [(position, theme.faint)])]


class Menu(Dialog[None]):
    """`rows` is called again after every change."""

    def __init__(
        self, ui: Ui, title: str, rows: Callable[[], Sequence[Row]], *below: Widget, id: str | None = None
    ) -> None:
        self.list, self._rows = Rows(ui), rows
        super().__init__(ui, title, self.list, *below, id=id)

    def on_mount(self) -> None:
        self.reload()

    def on_screen_resume(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.reload()

    def reload(self) -> None:
        self.list.show(self._rows())
        self.list.styles.height = max(3, min(len(self.list.rows) + 2, self.app.size.height - 5))

    def action_move(self, sideways: int, down: int) -> None:
        self.list.move_to(self.list.cursor + down)
        if sideways and self.list.rows and (adjust := self.list.rows[self.list.cursor].adjust):
            adjust(sideways)
            self.reload()

    def action_page(self, pages: int) -> None:
        self.list.move_to(self.list.cursor + pages * self.list.page_size)

    async def action_choose(self) -> None:
        row = self.list.rows[self.list.cursor] if self.list.rows else Row("")
        if row.choose is None:
            self.action_move(1, 0)
            return
        if row.closes:
            self.finish(None)
        if isinstance(screen := row.choose(), Screen):
            await self.app.push_screen(screen)
        elif not row.closes:
            self.reload()

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        if (index := self.list.index_at(event.screen_offset)) is not None:
            self.list.move_to(index)
            await self.run_action("choose" if event.button == 1 else "move(-1, 0)")
