"""The top of the main screen, with the text box, the library's state and notices; and of the other screens."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.strip import Strip

from shotfind.tui.printable import printable
from shotfind.tui.widgets.drawing.text import Span, width_of
from shotfind.tui.widgets.lines import Lines, Panel, Ui, action_at, button, shortened, text_line
from shotfind.tui.widgets.text_box import QueryBox

_LEAST_NAME = 8  # cells of a basket's name that show even on a crowded line


class Status(Lines):
    library = activity = ""

    def show(self, library: str, activity: str) -> None:
        self.library, self.activity = library, printable(activity)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, news = self.ui.theme, self.activity
        library = f"{self.library} · " if self.library and news else self.library
        if cell_len(library + news) > width:
            library = ""
        return [text_line(width, theme.text, [], [(library, theme.faint), (shortened(news, width), theme.accent)])]


class Offer(NamedTuple):
    key: str
    text: str
    action: str


class Notices(Lines):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._texts = dict.fromkeys(("title", "score", "warning", "parts", "position", "progress"), "")
        self._offers: Sequence[Offer] = ()
        self._basket = "", ""

    def show_basket(self, name: str, size: str) -> None:
        """Without a size, it is not shown. The only basket needs no name."""
        self._basket = printable(name), size
        self.redraw()

    def show(self, **texts: str) -> None:
        self._texts |= {name: printable(text) for name, text in texts.items()}
        self.redraw()

    def offer(self, offers: Sequence[Offer]) -> None:
        if offers != self._offers:
            self._offers = offers
            self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, (title, score, warning, parts, position, progress) = self.ui.theme, self._texts.values()
        spans: list[Span] = []
        for text, style in [
            (score, theme.accent),
            (title, theme.heading),
            (warning, theme.warning),
            (parts, theme.text),
        ]:
            if text:
                spans += [(" · " if spans else " ", theme.faint), (text, style)]
        right: list[Span] = []
        for key, text, action in self._offers:
            right += button(action, (f"  {key} ", theme.accent), (text, theme.text))
        right += self._basket_spans(width - width_of(spans + right))
        if progress or (position and width_of(spans + right) + len(position) + 2 <= width):
            right.append((f"  {progress or position}", theme.faint))
        return [text_line(width, theme.text, spans, right)]

    def _basket_spans(self, room: int) -> list[Span]:
        """On a crowded line it gives up its length, and then a part of its name."""
        theme, (name, size) = self.ui.theme, self._basket
        if cell_len(f"  ● {name}: {size}" if name else f"  ● {size}") > room:
            size = size.partition(" · ")[0]
        label = f"{shortened(name, max(room - len(f'  ● : {size}'), _LEAST_NAME))}: {size}" if name else size
        return button("tools.basket", ("  ● ", theme.accent), (label, theme.text)) if size else []

    async def on_click(self, event: events.Click) -> None:
        await self.run_action(action_at(event) or "filters.menu")


class Header(Panel):
    def __init__(self, ui: Ui) -> None:
        super().__init__()
        self.box = QueryBox(placeholder='Describe a moment, or "words said or shown"')
        self.status = Status(ui)
        self.notices = Notices(ui)

    def compose(self) -> ComposeResult:
        yield Panel(self.box, self.status, id="top")
        yield self.notices


class Banner(Lines):
    """One line: a title, some words about it, and a state at the right."""

    DEFAULT_CSS = "Banner { height: 1; }"
    _texts = ("", "", "")

    def show(self, title: str, words: str = "", state: str = "") -> None:
        self._texts = title, printable(words), printable(state)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, (title, words, state) = self.ui.theme, self._texts
        left = [(f" {title}  ", theme.accent), (words, theme.text)]
        return [text_line(width, theme.text, left, [(f"  {state} " if state else "", theme.faint)])]
