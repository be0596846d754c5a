"""A basket's clips, each with its number, a thumbnail, its times and its note. Only those in view are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from rich.style import Style
from textual import events
from textual.message import Message
from textual.strip import Strip

from shotfind.engine import Mark
from shotfind.tui.printable import clock, exact_clock, printable
from shotfind.tui.state.basket.sizes import length_of
from shotfind.tui.state.layout import picture_width
from shotfind.tui.widgets.drawing.filmstrip import Drawing, Filmstrip
from shotfind.tui.widgets.drawing.renderer import TILES
from shotfind.tui.widgets.drawing.text import wrapped
from shotfind.tui.widgets.lines import Lines, Ui, shortened_path, text_line

_LEAST_CLIPS = 6  # on a page
_FLAGS = {"changed": "≠ changed · ", "offline": "⊘ offline · ", "present": ""}


def _row_height(height: int) -> int:
    return min(max(height // _LEAST_CLIPS, 2), 5)


def wanted_height(spare: int) -> int:
    """The height of a whole page that is nearest to so many lines."""
    return _LEAST_CLIPS * _row_height(spare + _LEAST_CLIPS // 2)


class ClipList(Lines):
    @dataclass
    class Pointed(Message):
        index: int
        for_menu: bool

    @dataclass
    class Dropped(Message):
        """The clip under the cursor was dragged to this place."""

        index: int

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._marks: Sequence[Mark] = ()
        self._cursor = 0
        self._pictures: dict[Filmstrip, list[Strip]] = {}  # of the page on show; empty until they are drawn
        self._dragged: int | None = None

    @property
    def _row_height(self) -> int:
        return _row_height(self.outer_size.height)

    @property
    def page_size(self) -> int:
        return max(1, self.outer_size.height // self._row_height)

    @property
    def _page(self) -> range:
        top = self._cursor // self.page_size * self.page_size
        return range(top, min(top + self.page_size, len(self._marks)))

    def show(self, marks: Sequence[Mark], cursor: int) -> None:
        self._marks, self._cursor = marks, cursor
        wanted = [self._filmstrip(marks[index]) for index in self._page if marks[index].state != "changed"]
        before, self._pictures = self._pictures, {one: self._pictures.get(one, []) for one in wanted}
        for filmstrip in before.keys() - self._pictures.keys():
            self.ui.renderer.cancel((self, filmstrip))
        for filmstrip in [one for one in self._pictures if one not in before]:
            self.ui.renderer.draw((self, filmstrip), filmstrip, partial(self._present, filmstrip), TILES)
        self.redraw()

    def on_resize(self) -> None:
        self.show(self._marks, self._cursor)

    def _filmstrip(self, mark: Mark) -> Filmstrip:
        time = mark.time if mark.start <= mark.time < mark.end else (mark.start + mark.end) / 2
        rows, revision = self._row_height, self.ui.renderer.archive.revision
        return Filmstrip(mark.video, (time,), picture_width(rows), rows, revision=revision)

    def _present(self, filmstrip: Filmstrip, drawing: Drawing) -> None:
        self._pictures[filmstrip] = drawing.lines
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        """Only the texts carry the cursor, so that moving it resends no picture."""
        theme, rows, lines = self.ui.theme, self._row_height, list[Strip]()
        margin, gap = len(str(len(self._marks))) + 2, Strip.blank(1, theme.text)
        for index in self._page:
            filmstrip = self._filmstrip(self._marks[index])
            number = text_line(margin, self._styles(index)[0], [], [(f"{index + 1} ", self._styles(index)[0])])
            numbers = [number] + [Strip.blank(margin, theme.text)] * (rows - 1)
            picture = self._pictures.get(filmstrip) or [Strip.blank(filmstrip.width, theme.text)] * rows
            texts = self._texts(index, max(width - margin - filmstrip.width - 1, 0))
            lines += [
                Strip.join([*left, gap, text]) for *left, text in zip_longest(numbers, picture, texts, fillvalue=gap)
            ]
        return lines

    def _styles(self, index: int) -> tuple[Style, Style]:
        theme = self.ui.theme
        return (theme.selected, theme.selected) if index == self._cursor else (theme.text, theme.faint)

    def _texts(self, index: int, width: int) -> list[Strip]:
        """Its name and times; then its note, or else its folder, and when it comes in the basket."""
        theme, mark, (strong, faint) = self.ui.theme, self._marks[index], self._styles(index)
        span, length = f" {exact_clock(mark.start)}–{exact_clock(mark.end)}", f"{mark.end - mark.start:8.2f} s "
        name = f" {_FLAGS[mark.state]}{printable(mark.video.name)}"
        due = f"  at {clock(length_of(self._marks[:index]))} " * (mark.state != "changed")
        room = max(width - len(due) - 1, 4)
        folder = [(shortened_path(mark.video.parent, room), theme.faint)]
        first, *more = wrapped([(mark.note, theme.accent)], room, self._row_height - 1) or [folder]
        return [
            text_line(width, strong, [(name, strong)], [(span, faint), (length, strong)]),
            text_line(width, theme.text, [(" ", theme.text), *first], [(due, theme.faint)]),
            *(text_line(width, theme.text, [(" ", theme.text), *spans]) for spans in more),
        ]

    def _index_at(self, y: int) -> int:
        return min(self._page.start + y // self._row_height, len(self._marks) - 1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._marks:
            self._dragged = self._index_at(event.y) if event.button == 1 else None
            self.post_message(self.Pointed(self._index_at(event.y), event.button == 3))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._dragged not in (None, index := self._index_at(event.y)):
            self.post_message(self.Dropped(index))
        self._dragged = None

    def on_leave(self) -> None:
        self._dragged = None
