"""Pictures from Wikimedia Commons, to search by (thesis §6.3.1)."""

from functools import partial
from itertools import cycle

from shotfind.engine import Pixels, WebPicture, search_commons, web_picture
from shotfind.tui.screens.page import Page
from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.layout import Arrangement, Grid
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card, PictureGrid

DOWNLOADS_AT_ONCE = 2  # all that Wikimedia allows


class WebPictures(Page[str]):
    """Its answer is the chosen picture's address."""

    keyset = "web"

    def __init__(self, ui: Ui, session: Session, words: str) -> None:
        self.thumbnails = PictureGrid(ui)
        super().__init__(ui, self.thumbnails)
        self._words, self._cursor = words, 0
        self._found: list[WebPicture] = []
        self.pictures: dict[str, Pixels] = {}  # by address
        self._failures: dict[str, str] = {}
        self._threads = [JobThread(session.loop, "download") for _ in range(DOWNLOADS_AT_ONCE)]

    def on_mount(self) -> None:
        self.thumbnails.explain("Asking Wikimedia Commons…")
        self._threads[0].submit("search", partial(search_commons, self._words), self._download, self.thumbnails.explain)

    def on_unmount(self) -> None:
        for thread in self._threads:
            thread.close()

    def _download(self, found: list[WebPicture]) -> None:
        self._found = found
        self.thumbnails.explain("Wikimedia Commons has no pictures for these words.")
        for (_, url), thread in zip(found, cycle(self._threads)):
            thread.submit(url, partial(web_picture, url), partial(self._arrived, url), partial(self._failed, url))
        self.present()

    def _arrived(self, url: str, picture: Pixels) -> None:
        self.pictures[url] = picture
        self.present()

    def _failed(self, url: str, message: str) -> None:
        self._failures[url] = message
        self.present()

    @property
    def _arrangement(self) -> Arrangement:
        width, height = self.app.size
        return Arrangement(Grid.fit(width - 2, height - 3, "medium", context=0), len(self._found))

    def present(self) -> None:
        position = f"{self._cursor + 1} of {len(self._found)}" if self._found else ""
        title = f" · {self._found[self._cursor].title}" if self._found else ""
        self.banner.show("Wikimedia Commons", self._words + title, position)
        if self._found:
            arrangement = self._arrangement
            cards = [self._card(rank) for rank in arrangement.page(self._cursor) if rank is not None]
            self.thumbnails.show_in_rows(cards, arrangement.grid.columns)

    def _card(self, rank: int) -> Card:
        title, url = self._found[rank]
        state = "" if url in self.pictures else "failed" if url in self._failures else "…"
        return Card(url, None if state else lambda: self.pictures[url], [(title, state)], rank == self._cursor)

    def action_move(self, sideways: int, down: int) -> None:
        if self._found:
            self._cursor = self._arrangement.move(self._cursor, sideways, down)
            self.present()

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * self._arrangement.grid.rows)

    def action_point(self, row: int, column: int) -> None:
        grid = self._arrangement.grid
        self._cursor = min(self._cursor // len(grid) * len(grid) + row * grid.columns + column, len(self._found) - 1)
        self.present()
        self.action_choose()

    def action_choose(self) -> None:
        if not self._found:
            return
        url = self._found[self._cursor].url
        if url in self._failures:
            self.notify(self._failures[url], severity="error")
        else:
            self.finish(url)
