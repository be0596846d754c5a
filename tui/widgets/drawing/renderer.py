"""Draws pictures for all widgets, in one thread and no faster than the terminal takes them."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from textual.app import App
from textual.strip import Strip

from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.session import Session
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics.painter import Painter, SharedCache
from shotfind.tui.terminal.graphics.sharpening import Sharpener
from shotfind.tui.terminal.internals import write_raw
from shotfind.tui.terminal.pacing import FRAME, Pacer
from shotfind.tui.widgets.drawing.filmstrip import Drawing, Filmstrip, draw, draw_notice
from shotfind.tui.widgets.drawing.theme import Theme, colored
from shotfind.tui.widgets.drawing.thumbnails import Thumbnails

T = TypeVar("T")
CACHED_DRAWINGS = 1000  # some thirty pages at 250×70
CELL_BYTES = 41  # what Textual writes for a cell of a picture
TILES, PREVIEW, SURROUNDINGS, AHEAD = range(4)  # the order in which things are drawn


class Renderer:
    def __init__(self, app: App[Any], session: Session, terminal: Terminal, theme: Theme) -> None:
        self._app, self._theme, self.archive = app, theme, session.archive
        self.pacer = Pacer(partial(write_raw, app), outdated=lambda: session.search.running)
        self.painter, self.thumbnails = Painter(terminal, self._send_picture, theme.text, self.pacer), Thumbnails()
        self._thread = JobThread(session.loop, "drawing", self.wait_for_room, in_batches=lambda: not self.pacer.slow)
        self._sends_pixels = terminal.graphics == "kitty"
        self._drawings = SharedCache[Drawing](CACHED_DRAWINGS)
        self.archive.changed.connect(self._drawings.clear)  # their keys hold the old revision
        self._asking = self._closed = False
        self.sharpener = Sharpener(app, self.painter.sixel, self.pacer, lambda: self.idle)

    @property
    def idle(self) -> bool:
        return self._thread.idle

    def longest_side(self, columns: int) -> int:
        """The most pixels that the terminal can show across that many cells."""
        terminal = self.painter.terminal
        return columns * (terminal.cell_size[0] if terminal.graphics in ("kitty", "sixel") else 2)

    def submit(self, name: Hashable, work: Callable[[], T], done: Callable[[T], object], priority: int) -> None:
        """Draw in the background, once the link has room. The newest work of each name wins."""

        def deliver(drawn: T) -> None:
            done(drawn)
            self._ask_soon()

        # A video can leave the library at any time; the results that follow replace its pictures.
        self._thread.submit(name, work, deliver, failed=lambda _: None, priority=priority)

    def cancel(self, name: Hashable) -> None:
        self._thread.cancel(name)

    def draw(self, name: Hashable, filmstrip: Filmstrip, done: Callable[[Drawing], object], priority: int) -> None:
        """At once if it was drawn before and the link is fast, so that undo and paging take one frame."""

        def work() -> Drawing:
            drawing = self._drawing(filmstrip)
            self.count(drawing.lines)
            return drawing

        if not self.pacer.slow and filmstrip in self._drawings:
            self.cancel(name)
            done(work())
            self._ask_soon()
        else:
            self.submit(name, work, done, priority)

    def _drawing(self, filmstrip: Filmstrip) -> Drawing:
        def make() -> Drawing:
            if filmstrip.notice:
                return draw_notice(filmstrip, colored(None, self._theme.paper))
            return draw(filmstrip, self.archive.video(filmstrip.video), self.thumbnails, self.painter, self._theme.text)

        # kitty's pictures are cached by the painter alone, since the terminal frees those that leave its cache.
        return make() if self._sends_pixels else self._drawings.get(filmstrip, make)

    def count(self, lines: list[Strip]) -> None:
        """Tell the pacer of these lines. They keep their escape codes, so the app only has to join them."""
        self.pacer.count(sum(len(line.render(self._app.console)) for line in lines))

    def fetch_ahead(self, name: Hashable, filmstrip: Filmstrip) -> None:
        """Fill the caches for a picture that is likely to be wanted next (thesis §6.7.5, H1 and H2)."""

        def fetch() -> None:
            if self._sends_pixels:  # painting would also send it
                video = self.archive.video(filmstrip.video)
                self.thumbnails.picture(video, video.index_at(filmstrip.times[0]))
            else:
                for line in self._drawing(filmstrip).lines:
                    line.render(self._app.console)

        self._thread.submit(("ahead", name), fetch, failed=lambda _: None, priority=AHEAD)

    def close(self) -> None:
        self._closed = True
        self._thread.close()
        self.pacer.slow = False  # ends any wait for room
        self.painter.close()
        self.sharpener.close()

    def wait_for_room(self, size: int = 0) -> None:
        if self._app.is_headless:
            self.pacer.slow = False
        self.pacer.wait_for_room(size)

    def _ask_soon(self) -> None:
        def ask() -> None:
            self._asking = False
            if not (self._closed or self._app.is_headless):
                self.pacer.ask()

        if not self._asking:
            self._asking = True
            asyncio.get_running_loop().call_later(FRAME, ask)

    def _send_picture(self, codes: str) -> None:
        self.pacer.count(len(codes))
        write_raw(self._app, codes)
        if not self._sends_pixels:  # kitty's are written by the drawing thread, whose jobs ask when they are done
            self._ask_soon()
