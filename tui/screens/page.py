"""The bases of the screens that cover the main screen for a while."""

from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.widget import Widget

from shotfind.engine import Frame, Pixels
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.screens.menu import Rows
from shotfind.tui.widgets.header import Banner
from shotfind.tui.widgets.lines import Panel, Ui
from shotfind.tui.widgets.picture_grid import Card, PictureGrid

T = TypeVar("T")


class Page(Dialog[T]):
    DEFAULT_CLASSES = "page"

    def __init__(self, ui: Ui, *body: Widget) -> None:
        super().__init__(ui, "", *body)
        self.banner = Banner(ui)

    def compose(self) -> ComposeResult:
        yield self.banner
        yield Panel(*self._body, id="body")
        yield self.hints

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # a dialog would close

    def on_resize(self) -> None:
        self.present()

    def present(self) -> None:
        """Show the page's state, at the present size."""
        raise NotImplementedError


class ListPage(Page[T]):
    """A list, and pictures that follow its cursor."""

    def __init__(self, ui: Ui, *more: Widget) -> None:
        self.list, self.pictures = Rows(ui), PictureGrid(ui)
        super().__init__(ui, *more, self.list, self.pictures)

    def card_of(self, frame: Frame) -> Card:
        renderer = self.ui.renderer

        def load() -> Pixels:
            video = renderer.archive.video(frame.video)
            return renderer.thumbnails.picture(video, video.index_at(frame.time))

        return Card((frame, renderer.archive.revision), load)

    def action_move(self, sideways: int, down: int) -> None:
        self.list.move_to(self.list.cursor + down)
        if sideways:
            self.move_sideways(sideways)
        self.present()

    def move_sideways(self, direction: int) -> None:
        raise NotImplementedError

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * self.list.page_size)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (index := self.list.index_at(event.screen_offset)) is not None:
            self.action_move(0, index - self.list.cursor)
