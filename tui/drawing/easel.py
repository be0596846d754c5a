"""What every widget with pictures shares: the caches, the painter, and the thread that draws."""

import asyncio
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from textual.app import App
from textual.cache import LRUCache
from textual.strip import Strip

from shotfind.engine import Library
from shotfind.tui.background import Background
from shotfind.tui.drawing.filmstrip import Drawing, Filmstrip, draw
from shotfind.tui.drawing.link import FRAME, Link
from shotfind.tui.drawing.theme import Inks
from shotfind.tui.drawing.thumbnails import Thumbnails
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.painter import Painter

T = TypeVar("T")
CACHED_DRAWINGS = 1000  # some thirty pages at 250×70
CELL_BYTES = 41  # what Textual writes for a cell of a picture
TILES, PREVIEW, SURROUNDINGS, AHEAD = range(4)  # the order in which things are drawn


class Easel:
    def __init__(self, app: App[Any], library: Library, terminal: Terminal, inks: Inks) -> None:
        self._app, self._inks = app, inks
        self.link = Link(self._write)
        self.painter = Painter(terminal, self._send_picture, inks.text)
        self.thumbnails = Thumbnails(library)
        self._thread = Background(app, "easel", self.wait_for_room, together=lambda: not self.link.slow)
        self._sends_pixels = terminal.graphics == "kitty"
        self._drawings: LRUCache[Filmstrip, Drawing] = LRUCache(CACHED_DRAWINGS)
        self._lock = Lock()
        self._asking = self._closed = False

    @property
    def idle(self) -> bool:
        return self._thread.idle

    def longest_side(self, columns: int) -> int:
        """The most pixels that the terminal can show across that many cells."""
        terminal = self.painter.terminal
        return columns * (terminal.cell_size[0] if terminal.graphics in ("kitty", "sixel") else 2)

    def submit(self, name: Hashable, work: Callable[[], T], done: Callable[[T], object], delay: int) -> None:
        """Draw in the background, once the link has room. The newest work of each name wins."""

        def deliver(drawn: T) -> None:
            done(drawn)
            self._ask_soon()

        # A video can leave the library at any time; the results that follow replace its pictures.
        self._thread.submit(name, work, deliver, failed=lambda _: None, delay=delay)

    def cancel(self, name: Hashable) -> None:
        self._thread.cancel(name)

    def draw(self, name: Hashable, film: Filmstrip, done: Callable[[Drawing], object], delay: int) -> None:
        """At once if it was drawn before and the link is fast, so that undo and paging take one frame."""

        def work() -> Drawing:
            drawing = self._drawing(film)
            self.spend(drawing.lines)
            return drawing

        if not self.link.slow and film in self._drawings:
            self.cancel(name)
            done(work())
            self._ask_soon()
        else:
            self.submit(name, work, done, delay)

    def _drawing(self, film: Filmstrip) -> Drawing:
        with self._lock:
            drawing = self._drawings.get(film)
        if drawing is None:
            drawing = draw(film, self.thumbnails, self.painter, self._inks.text)
            if not self._sends_pixels:  # else only the painter knows what the terminal still holds
                with self._lock:
                    self._drawings[film] = drawing
        return drawing

    def spend(self, lines: list[Strip]) -> None:
        """Count lines against the link. They keep their escape codes, so the app only has to join them."""
        self.link.spend(sum(len(line.render(self._app.console)) for line in lines))

    def fetch_ahead(self, name: Hashable, film: Filmstrip) -> None:
        """Fill the caches for a picture that is likely to be wanted next (thesis §6.7.5, H1 and H2)."""

        def fetch() -> None:
            if self._sends_pixels:  # to paint would be to send
                video = self.thumbnails.video(film.video)
                self.thumbnails.picture(video, video.index_at(film.times[0]))
            else:
                for line in self._drawing(film).lines:
                    line.render(self._app.console)

        self._thread.submit(("ahead", name), fetch, failed=lambda _: None, delay=AHEAD)

    def close(self) -> None:
        self._closed = True
        self._thread.close()
        self.link.slow = False  # lets go of the thread
        self.painter.close()

    def wait_for_room(self, size: int = 0) -> None:
        if self._app.is_headless:
            self.link.slow = False
        self.link.wait_for_room(size)

    def _ask_soon(self) -> None:
        def ask() -> None:
            self._asking = False
            if not (self._closed or self._app.is_headless):
                self.link.ask()

        if not self._asking:
            self._asking = True
            asyncio.get_running_loop().call_later(FRAME, ask)

    def _send_picture(self, codes: str) -> None:
        self.link.spend(len(codes))
        self._write(codes)

    def _write(self, codes: str) -> None:
        if self._app._driver is not None:  # Textual has no public way to send raw codes
            self._app._driver.write(codes)
