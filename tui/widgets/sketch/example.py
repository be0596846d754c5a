"""The part of a frame that the step looks for."""

from functools import partial

from textual.app import ComposeResult
from textual.strip import Strip

from shotfind.engine import Crop, Pixels, Step, part_of
from shotfind.tui.printable import clock, printable
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.layout import picture_width
from shotfind.tui.widgets.drawing.renderer import SURROUNDINGS
from shotfind.tui.widgets.large_picture import LargePicture
from shotfind.tui.widgets.lines import Lines, Panel, Ui, text_line


class _Source(Lines):
    crop: Crop | None = None

    def draw(self, width: int, height: int) -> list[Strip]:
        if self.crop is None:
            return []
        theme, name, time = self.ui.theme, printable(self.crop.video.name), clock(self.crop.time)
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
        crop = step.image if isinstance(step.image, Crop) else None
        if crop == self._source.crop:
            return
        self._source.crop, self.display = crop, crop is not None
        self._source.redraw()
        self.picture.show(None, None)
        self._renderer.cancel(self)
        if crop:
            self._renderer.submit(self, partial(self._cut, crop), partial(self.picture.show, crop), SURROUNDINGS)

    def _cut(self, crop: Crop) -> Pixels:
        video = self._archive.video(crop.video)
        return part_of(self._renderer.thumbnails.picture(video, video.index_at(crop.time)), crop.box)
