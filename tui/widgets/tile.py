"""One hit: its pictures, and a caption that also carries the cursor, so that moving resends no picture."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.message import Message
from textual.strip import Strip

from shotfind.engine import Frame, Hit, Poster, Subject
from shotfind.tui.printable import clock, printable, span
from shotfind.tui.state.marks import MarkList
from shotfind.tui.state.search import Search
from shotfind.tui.widgets.drawing.filmstrip import Drawing, Filmstrip
from shotfind.tui.widgets.drawing.renderer import TILES
from shotfind.tui.widgets.lines import Lines, Ui, text_line
from shotfind.tui.widgets.words.quotation import Context, context_of, quotation

_WEAK = "?"
_SOURCES = {"screen": "on screen", "chapter": "chapter", "title": "title", "name": "name"}  # the others are said


class Caption(NamedTuple):
    name: str = ""
    time: str = ""
    badges: str = ""
    quoted: Hit | None = None  # in a list: the hit whose line stands beside the picture
    weak: bool = False
    below: tuple[str, ...] = ()  # makes it two lines: the first of these that fits stands beside the time


class Badges:
    """What the user has said about hits, as their tiles show it."""

    def __init__(self, search: Search, basket: MarkList, seen: MarkList) -> None:
        self._search, self.basket, self.seen = search, basket, seen

    def of(self, hit: Hit) -> list[tuple[str, str]]:
        """A badge and a word for each that applies."""
        frames, step = {Frame(hit.video, time) for time in hit.steps}, self._search.draft.step
        badges = (
            ("●", "in the basket", self.basket.scenes.of(hit, by_itself=bool(hit.words))),
            ("▲", "closer", frames.intersection(step.closer)),
            ("▼", "further", frames.intersection(step.further)),
            ("✓", "seen", self.seen.scenes.of(hit, by_itself=bool(hit.words))),
            ("⊘", "offline", hit.offline),
            (_WEAK, "weak match", hit.weak),
        )
        return [(badge, word) for badge, word, applies in badges if applies]

    def caption(self, hit: Hit, more: int = 0) -> Caption:
        badges = "".join(badge for badge, _ in self.of(hit)) + (f"+{more}" if more else "")
        if isinstance(hit, Subject):
            count = f"about {float(f'{hit.shots:.2g}'):,.0f}" if hit.estimated else f"{hit.shots:,}"
            return Caption(hit.name, "", badges, below=(f"{count} shot{'s' * (hit.shots > 1)}", count))
        if isinstance(hit, Poster):
            day, state = str(hit.recorded), hit.state if hit.key_frames and hit.state != "ready" else ""
            length = f"{clock(hit.end)} " if hit.end else ""
            below = (f"{day} {state}", state) if state else (day, day[:7], day[:4])
            return Caption(printable(hit.video.stem), length, badges, below=below)
        return self.moment(hit)._replace(badges=badges, weak=hit.weak)

    @staticmethod
    def moment(hit: Hit) -> Caption:
        time = span(hit.start, hit.end) if hit.kind == "titled" else "›".join(map(clock, hit.steps))
        return Caption(printable(hit.video.stem), time)


class Tile(Lines):
    @dataclass
    class Clicked(Message):
        tile: "Tile"
        moment: float | None  # the time of the key-frame under the mouse, unless that is the hit's own
        twice: bool
        extends: bool = False  # with the right button

    def __init__(self, ui: Ui, priority: int = TILES) -> None:
        super().__init__(ui)
        self.filmstrip: Filmstrip | None = None  # on show
        self.caption = Caption()
        self._priority = priority
        self._wanted: tuple[Filmstrip | None, Caption] = (None, Caption())
        self.drawing: Drawing | None = None
        self._selected = self._active = self._in_range = False
        self._around: tuple[Hit | None, Context] = (None, Context())

    def show(self, filmstrip: Filmstrip | None, caption: Caption) -> None:
        """The old picture keeps its caption until the new one is drawn."""
        (asked, before), self._wanted = self._wanted, (filmstrip, caption)
        renderer = self.ui.renderer
        if (hit := caption.quoted) and hit != before.quoted:

            def read() -> tuple[Hit, Context]:
                return hit, context_of(hit, renderer.archive.video(hit.video))

            renderer.submit((self, "context"), read, self._present_context, self._priority)
        if filmstrip is None or filmstrip == self.filmstrip:
            renderer.cancel(self)
            self._present(self.drawing if filmstrip else None)
        elif filmstrip != asked:
            renderer.draw(self, filmstrip, self._present, self._priority)

    def select(self, selected: bool, active: bool, in_range: bool = False) -> None:
        """`active`: the keys move the cursor just now."""
        if (state := (selected, selected and active, in_range)) != (self._selected, self._active, self._in_range):
            self._selected, self._active, self._in_range = state
            self.redraw()

    def _present(self, drawing: Drawing | None) -> None:
        if drawing is not self.drawing or (self.filmstrip, self.caption) != self._wanted:
            self.drawing, (self.filmstrip, self.caption) = drawing, self._wanted
            self.redraw()

    def _present_context(self, context: tuple[Hit, Context]) -> None:
        self._around = context
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self.drawing is None:
            return []
        if self.caption.quoted:
            return self._entry(self.drawing.lines, self.caption.quoted, width)
        columns = self.drawing.own_columns
        captions = self._two_lines(len(columns)) if self.caption.below else [self._caption_line(len(columns))]
        if columns.start:
            captions = [Strip.join([Strip.blank(columns.start, self.ui.theme.text), line]) for line in captions]
        return [*self.drawing.lines[: height - len(captions)], *captions]

    def _entry(self, picture: list[Strip], hit: Hit, width: int) -> list[Strip]:
        theme, (name, time, badges, *_), (plain, strong, badge) = self.ui.theme, self.caption, self._styles()
        room, gap = max(width - picture[0].cell_length - 1, 0), Strip.blank(1, theme.text)
        source = _SOURCES.get(hit.source, "said") if hit.source else ""
        head = [(f"{time} ", strong), (f"{badges} " if badges else "", badge), (name, plain)]
        context = self._around[1] if self._around[0] == hit else Context()
        texts = [text_line(room, plain, head, [(f" {source}", plain)])]
        texts += [text_line(room, theme.text, row) for row in quotation(hit, context, theme, room, len(picture) - 1)]
        return [Strip.join([left, gap, right]) for left, right in zip_longest(picture, texts, fillvalue=gap)]

    def _styles(self) -> tuple[Style, Style, Style]:
        """Of the caption's name, time and badges."""
        theme = self.ui.theme
        if self._active:
            return theme.selected, theme.selected, theme.selected
        if self._selected or self._in_range:
            style = theme.accent if self._selected else theme.in_range
            return style, style, style
        if self.caption.weak:
            return theme.faint, theme.faint, theme.faint if self.caption.badges == _WEAK else theme.accent
        return theme.faint, theme.text, theme.accent

    def _two_lines(self, width: int) -> list[Strip]:
        theme, caption, (plain, strong, badge) = self.ui.theme, self.caption, self._styles()
        below = next((text for text in caption.below if cell_len(caption.time + text) <= width), caption.below[-1])
        return [
            text_line(width, plain, [(caption.name, strong)], [(caption.badges and f" {caption.badges}", badge)]),
            text_line(width, theme.faint, [(caption.time, theme.text), (below, theme.faint)]),
        ]

    def _caption_line(self, width: int) -> Strip:
        (name, time, badges, *_), (plain, strong, badge) = self.caption, self._styles()
        right = [(f" {badges}" if badges else "", badge), (f" {time}", strong)]
        if cell_len(badges + time) + 2 > width:
            return text_line(width, plain, [(badges, badge), (time, strong)])
        return text_line(width, plain, [(name, plain)], right)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        slivers = self.drawing.slivers if self.drawing else []
        self._open(event.x if 0 <= event.x < len(slivers) and slivers[event.x] else None)

    def on_leave(self) -> None:
        self._open(None)

    def _open(self, column: int | None) -> None:
        """A sliver opens under the mouse (thesis §6.7.1)."""
        filmstrip, caption = self._wanted
        if filmstrip and filmstrip.opened != column and (column or 0) < filmstrip.width:
            self.show(replace(filmstrip, opened=column), caption)

    def on_click(self, event: events.Click) -> None:
        if self.drawing is not None:
            times, own = self.drawing.times, event.x in self.drawing.own_columns
            time = None if own or not 0 <= event.x < len(times) else times[event.x]
            self.post_message(self.Clicked(self, time, event.chain == 2, event.button == 3))
