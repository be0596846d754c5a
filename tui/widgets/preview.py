"""The hit under the cursor, large, with what is said and written in it and what it shows."""

from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.geometry import Offset
from textual.strip import Strip
from textual.timer import Timer

from shotfind.engine import Box, Hit, Line, Pixels, Poster, Query
from shotfind.tui.printable import clock, span
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.browsing import pictured_at
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.widgets.drawing.canvas import box_between, point_in
from shotfind.tui.widgets.drawing.outlines import Outline, outline_of
from shotfind.tui.widgets.drawing.renderer import CELL_BYTES, PREVIEW
from shotfind.tui.widgets.drawing.text import highlighted, wrapped
from shotfind.tui.widgets.drawing.thumbnails import identity
from shotfind.tui.widgets.facts import FactSheet
from shotfind.tui.widgets.large_picture import LargePicture
from shotfind.tui.widgets.lines import Lines, Panel, Ui, path_spans, text_line
from shotfind.tui.widgets.tile import Badges
from shotfind.tui.widgets.words.captions import screen_text

_REST = 0.25  # seconds on one hit before its source file is opened
_SPANS = {None: "shot", "screen": "on screen", "chapter": "chapter", "title": "video", "name": "video"}


class Contents(NamedTuple):
    hit: Hit
    key: Hashable
    picture: Pixels
    said: str | None
    lines: list[Line]  # all that hold at its time
    labels: list[tuple[str, float]]
    outlines: tuple[Outline, ...]


def _packed(labels: list[str], width: int) -> list[str]:
    """Lines that never break within a label."""
    lines: list[str] = []
    for label in labels:
        if lines and len(joined := f"{lines[-1]} · {label}") <= width:
            lines[-1] = joined
        else:
            lines.append(label)
    return lines


class Details(Lines):
    def __init__(self, ui: Ui, badges: Badges, brief: bool) -> None:
        super().__init__(ui)
        self._badges, self._brief = badges, brief
        self.contents: Contents | None = None
        self._shows_labels = False

    def show_labels(self, shown: bool) -> None:
        """They are often wrong where the hit is right, so they are hidden unless they matter."""
        self._shows_labels = shown
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self.contents is None:
            return []
        theme, (hit, _, _, said, at_its_time, labels, _) = self.ui.theme, self.contents
        time = f" {clock(hit.time)}"
        title = path_spans(Path(hit.video.parent.name, hit.video.name), width - len(time), theme)
        lines = [text_line(width, theme.text, title, [(time, theme.accent)])]
        if states := "  ".join(f"{badge} {word}" for badge, word in self._badges.of(hit)):
            lines.append(text_line(width, theme.text, [(states, theme.accent)]))
        if self._brief:
            return lines + [
                text_line(width, theme.text, row) for row in screen_text(at_its_time, theme, width, height - len(lines))
            ]
        rows = []
        if said:
            matches = hit.highlights if hit.kind == "said" else ()
            spans = [("“", theme.text), *highlighted(said, matches, theme.text, theme.match), ("”", theme.text)]
            rows = wrapped(
                spans, width, max(2, height // 2 if matches else height // 4), matches[0][1] if matches else 0
            )
        rows += screen_text(at_its_time, theme, width, max(height - len(lines) - len(rows) - 1, 1), hit)
        lines += [text_line(width, theme.text, row) for row in rows]
        seen = _packed([f"{name} {probability:.0%}" for name, probability in labels if probability >= 0.01], width)
        extent = f"{_SPANS.get(hit.source, 'sentence')} {span(hit.start, hit.end)}"
        seen = seen[: min(2, max(height - len(lines) - 1, not rows))] if self._shows_labels else []
        return lines + [text_line(width, theme.text, [(line, theme.faint)]) for line in [*seen, extent]]


class Preview(Panel):
    def __init__(self, ui: Ui, archive: Archive, badges: Badges, brief: bool = False) -> None:
        """A `brief` one prints only the text on screen."""
        super().__init__()
        self.ui, self._archive, self._brief = ui, archive, brief
        self.picture, self.details = LargePicture(ui.renderer.painter), Details(ui, badges, brief)
        self.facts = FactSheet(ui, archive)
        self._hit: Hit | None = None
        self._asked: tuple[Query, int] | None = None
        self._box: Box | None = None  # that is being drawn
        self._pressed = Offset()
        self._resting: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.picture
        yield self.details
        yield self.facts

    def on_resize(self) -> None:
        self.picture.styles.height = max(1, min(picture_rows(self.size.width), self.size.height - 2))
        self._sharpen_soon()

    def describe(self, poster: Poster | None, can_open: bool) -> None:
        """A whole video's facts take the place of its frame's details."""
        self.details.display, self.facts.display = poster is None, poster is not None
        self.facts.show(poster, can_open)

    def show(self, hit: Hit | None, asked: tuple[Query, int] | None = None) -> None:
        """With a query and the number of a step, what answers that step's sketch is outlined."""
        renderer = self.ui.renderer
        self.details.redraw()
        if (hit, asked) == (self._hit, self._asked):
            return
        self._hit, self._asked = hit, asked
        self._archive.file_jobs.cancel(self)
        if hit is None:
            renderer.cancel(self)
            self._present(None)
            return
        size = self.picture.size

        def load() -> Contents:
            video = self._archive.video(hit.video)
            index = video.index_at(pictured_at(hit))
            key, picture = identity(video, index), renderer.thumbnails.picture(video, index)
            answers = self._archive.library.explain(asked[0], hit.frame, asked[1]) if asked else []
            outlines = tuple(map(outline_of, answers))
            renderer.wait_for_room(size.area * CELL_BYTES)
            renderer.pacer.count(size.area * CELL_BYTES)
            self.picture.paint_ahead(picture, outlines)
            said = hit.words if hit.kind == "said" else video.line(hit.time)
            return Contents(hit, key, picture, said, video.lines_at(pictured_at(hit)), video.labels(index), outlines)

        renderer.submit(self, load, self._present, PREVIEW)

    def _present(self, contents: Contents | None) -> None:
        before, self.details.contents = self.details.contents, contents
        self.details.redraw()
        if contents is None:
            self.picture.show(None, None)
        elif before is None or before.key != contents.key:
            self.picture.show(contents.key, contents.picture)
        self.show_box(self._box)
        self._sharpen_soon()

    def show_box(self, box: Box | None) -> None:
        """While there is one, it takes the place of the other outlines."""
        self._box, contents = box, self.details.contents
        self.picture.outline((Outline("detail", box),) if box else contents.outlines if contents else ())

    def _sharpen_soon(self) -> None:
        if self._resting is not None:
            self._resting.stop()
        self._resting = self.set_timer(_REST, self._sharpen)

    def _sharpen(self) -> None:
        """From the source file, if the terminal can show more than the picture on show holds."""
        renderer, contents, shown = self.ui.renderer, self.details.contents, self.picture.picture
        side = renderer.longest_side(self.size.width)
        if contents is None or shown is None or contents.hit != self._hit or side <= max(shown.shape):
            return
        hit, key = contents.hit, (contents.key, side)

        def decode() -> Pixels:
            return self._archive.unchanged_video(hit.video, hit.time, hit.time).picture(pictured_at(hit), side)

        if key != self.picture.key:
            self._archive.file_jobs.submit(self, decode, lambda sharp: self.picture.show(key, sharp), lambda _: None)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not self._brief and self.picture.area.contains(*event.screen_offset):
            self._pressed = event.screen_offset
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.show_box(box_between(self.picture.area, self._pressed, event.screen_offset))

    async def on_mouse_up(self, event: events.MouseUp) -> None:
        """A drag searches for that part of the frame, and a click takes its colour into the sketch (thesis §5.2.1)."""
        if self.app.mouse_captured is not self:
            return
        self.release_mouse()
        box, area = self._box, self.picture.area
        self.show_box(None)
        if box:
            await self.run_action(f"query.search_box({box})")
        elif area:
            await self.run_action(f"hit.take_color_at{point_in(area, self._pressed)}")
