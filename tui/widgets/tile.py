"""One hit: its pictures, and a caption that also carries the cursor, so that moving resends no picture."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from rich.cells import cell_len
from textual import events
from textual.message import Message
from textual.strip import Strip

from shotfind.tui.drawing.easel import TILES
from shotfind.tui.drawing.filmstrip import Drawing, Filmstrip
from shotfind.tui.widgets.lines import Lines, text_line


class Caption(NamedTuple):
    name: str = ""
    time: str = ""
    badges: str = ""


class Tile(Lines):
    @dataclass
    class Clicked(Message):
        tile: "Tile"
        moment: float | None  # the time of the key-frame under the mouse, unless that is the hit's own
        twice: bool

    def __init__(self, *, id: str | None = None, delay: int = TILES) -> None:
        super().__init__(id=id)
        self.film: Filmstrip | None = None  # on show
        self.caption = Caption()
        self._delay = delay
        self._wanted: tuple[Filmstrip | None, Caption] = (None, Caption())
        self._drawing: Drawing | None = None
        self._selected = self._active = False

    def show(self, film: Filmstrip | None, caption: Caption) -> None:
        """The old picture keeps its caption until the new one is drawn."""
        (asked, _), self._wanted = self._wanted, (film, caption)
        easel = self.app.easel
        if film is None or film == self.film:
            easel.cancel(self)
            self._present(self._drawing if film else None)
        elif film != asked:
            easel.draw(self, film, self._present, self._delay)

    def select(self, selected: bool, active: bool) -> None:
        """`active`: the keys move the cursor just now."""
        if (selected, selected and active) != (self._selected, self._active):
            self._selected, self._active = selected, selected and active
            self.redraw()

    def _present(self, drawing: Drawing | None) -> None:
        if drawing is not self._drawing or (self.film, self.caption) != self._wanted:
            self._drawing, (self.film, self.caption) = drawing, self._wanted
            self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self._drawing is None:
            return []
        return [*self._drawing.lines[: height - 1], self._caption_line(self._drawing.own_columns)]

    def _caption_line(self, columns: range) -> Strip:
        inks, (name, time, badges) = self.app.inks, self.caption
        if self._active:
            plain = strong = badge = inks.selected
        else:
            plain, strong = (inks.accent, inks.accent) if self._selected else (inks.faint, inks.text)
            badge = inks.accent
        right = [(f" {badges}" if badges else "", badge), (f" {time}", strong)]
        if cell_len(badges + time) + 2 > len(columns):
            line = text_line(len(columns), plain, [(badges, badge), (time, strong)])
        else:
            line = text_line(len(columns), plain, [(name, plain)], right)
        return Strip.join([Strip.blank(columns.start, inks.text), line]) if columns.start else line

    def on_mouse_move(self, event: events.MouseMove) -> None:
        slivers = self._drawing.slivers if self._drawing else []
        self._open(event.x if 0 <= event.x < len(slivers) and slivers[event.x] else None)

    def on_leave(self) -> None:
        self._open(None)

    def _open(self, column: int | None) -> None:
        """A sliver opens under the mouse (thesis §6.7.1)."""
        film, caption = self._wanted
        if film and film.opened != column and (column or 0) < film.width:
            self.show(replace(film, opened=column), caption)

    def on_click(self, event: events.Click) -> None:
        if self._drawing is not None:
            times, own = self._drawing.times, event.x in self._drawing.own_columns
            time = None if own or not 0 <= event.x < len(times) else times[event.x]
            self.post_message(self.Clicked(self, time, event.chain == 2))
