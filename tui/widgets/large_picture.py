"""One picture, as large and as sharp as the terminal allows."""

from collections.abc import Hashable

from textual.strip import Strip
from textual.widget import Widget

from shotfind.engine import Pixels
from shotfind.tui.pixels.painter import Painter


class LargePicture(Widget):
    def __init__(self, painter: Painter, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._painter = painter
        self.key: Hashable = None
        self.picture: Pixels | None = None

    def show(self, key: Hashable, picture: Pixels | None) -> None:
        self.key, self.picture = key, picture
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if self.picture is None or not self.size:
            return Strip.blank(self.size.width, self.rich_style)
        return self._painter.strips((self.key, self.picture.shape), self.picture, *self.size)[y]
