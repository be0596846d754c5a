"""One line: a title, some words about it, and a state at the right."""

from textual.strip import Strip

from shotfind.tui.printable import printable
from shotfind.tui.widgets.lines import Lines, text_line


class Banner(Lines):
    DEFAULT_CSS = "Banner { height: 1; }"
    _texts = ("", "", "")

    def show(self, title: str, words: str = "", state: str = "") -> None:
        self._texts = title, printable(words), printable(state)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        inks, (title, words, state) = self.app.inks, self._texts
        left = [(f" {title}  ", inks.accent), (words, inks.text)]
        return [text_line(width, inks.text, left, [(f"  {state} " if state else "", inks.faint)])]
