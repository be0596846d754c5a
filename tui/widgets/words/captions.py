"""What is said and what is on screen at one moment, as the preview and the player print it."""

from collections.abc import Sequence

from textual.strip import Strip

from shotfind.engine import Hit, Line
from shotfind.tui.state.words.transcript import highlights_in
from shotfind.tui.widgets.drawing.text import Span, highlighted, wrapped
from shotfind.tui.widgets.drawing.theme import Theme
from shotfind.tui.widgets.lines import Lines, centered_line
from shotfind.tui.widgets.words.transcript_view import ON_SCREEN


def screen_text(
    lines: Sequence[Line], theme: Theme, width: int, height: int, hit: Hit | None = None
) -> list[list[Span]]:
    """A row for each line, from the top of the frame down. If they are too many, they run on."""
    boxed = sorted((line.box[1], line.box[0], line.text) for line in lines if line.box)
    texts, room = [text for *_, text in boxed], width - len(ON_SCREEN)
    matches = [highlights_in(text, hit) if hit and hit.kind == "written" else [] for text in texts]
    styled = [highlighted(*line, theme.text, theme.match) for line in zip(texts, matches, strict=True)]
    blocks = [wrapped(spans, room, height) for spans in styled[: height + 1]]
    if sum(map(len, blocks)) > height:
        joined = [span for spans in styled for span in ((" · ", theme.faint), *spans)][1:]
        matched = next((number for number, found in enumerate(matches) if found), 0)
        blocks = [wrapped(joined, room, height, focus=len(" · ".join(texts[: matched + 1])) - 1 if matched else 0)]
    return [[("  " if y else ON_SCREEN, theme.faint), *row] for rows in blocks for y, row in enumerate(rows)]


class Captions(Lines):
    """Below a film that plays."""

    _lines: Sequence[Line] = ()

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self._lines:
            self._lines = lines
            self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        theme = self.ui.theme
        said = [line.text for line in self._lines if line.kind == "said"][-1:]
        rows = wrapped([(text, theme.text) for text in said], width, height)
        rows += screen_text(self._lines, theme, width, min(height - len(rows), 1))
        return [centered_line(width, theme.text, row) for row in rows]
