"""The part of a frame that the step looks for."""

from functools import partial

from textual.app import ComposeResult
from textual.strip import Strip

from shotfind.engine import Detail, Pixels, Step, part_of
from shotfind.tui.printable import clock, printable
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.layout import picture_width
from shotfind.tui.widgets.drawing.renderer import SURROUNDINGS
from shotfind.tui.widgets.large_picture import LargePicture
from shotfind.tui.widgets.lines import Lines, Panel, Ui, text_line


class _Source(Lines):
    detail: Detail | None = None

    def draw(self, width: int, height: int) -> list[Strip]:
        if self.detail is None:
            return []
        theme, name, time = self.ui.theme, printable(self.detail.video.name), clock(self.detail.time)
        return [
            text_line(width, theme.text, [(" Like this part of", theme.faint)]),
            text_line(width, theme.text, [(f" {name}", theme.text)], [(f" {time}", theme.text)]),
        ]


class Example(Panel):
    DEFAULT_CSS = "Example { layout: horizontal; display: none; } Example > * { width: 1fr; height: 1fr; }"

    def __init__(self, ui: Ui, archive: Archive) -> None:
        super().__init__()
        self._renderer, self._archive = ui.renderer, archive
        self.picture, self._source = LargePicture(ui.renderer.painter), _Source(ui)

    def compose(self) -> ComposeResult:
        yield self.picture
        yield self._source

    def on_resize(self) -> None:
        self.picture.styles.width = picture_width(self.size.height)

    def show(self, step: Step) -> None:
        detail = step.image if isinstance(step.image, Detail) else None
        if detail == self._source.detail:
            return
        self._source.detail = detail
        self._source.redraw()
        self.picture.show(None, None)
        self._renderer.cancel(self)
        if detail:
            self._renderer.submit(self, partial(self._cut, detail), partial(self.picture.show, detail), SURROUNDINGS)

    def _cut(self, detail: Detail) -> Pixels:
        video = self._archive.video(detail.video)
        return part_of(self._renderer.thumbnails.picture(video, video.index_at(detail.time)), detail.box)
