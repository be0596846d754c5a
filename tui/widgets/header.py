"""The top two lines: the text box and the library's state, and below them notices and active filters."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.strip import Strip

from shotfind.tui.widgets.lines import Lines, Quiet, Span, shortened, text_line
from shotfind.tui.widgets.text_box import QueryBox


class Status(Lines):
    library = activity = countdown = ""

    def draw(self, width: int, height: int) -> list[Strip]:
        inks = self.app.inks
        news = self.countdown or self.activity
        library = f"{self.library} · " if self.library and news else self.library
        if cell_len(library + news) > width:
            library = ""
        return [text_line(width, inks.text, [], [(library, inks.faint), (shortened(news, width), inks.accent)])]


class Notices(Lines):
    score = warning = position = ""
    parts: tuple[str, ...] = ()

    def draw(self, width: int, height: int) -> list[Strip]:
        inks = self.app.inks
        spans: list[Span] = []
        for text, ink in [(self.score, inks.accent), (self.warning, inks.warning), (" · ".join(self.parts), inks.text)]:
            if text:
                spans += [(" · " if spans else " ", inks.faint), (text, ink)]
        crowded = sum(cell_len(text) for text, _ in spans) + len(self.position) > width
        return [text_line(width, inks.text, spans, [] if crowded else [(self.position, inks.faint)])]

    async def on_click(self) -> None:
        await self.run_action("screen.filters")


class Header(Quiet):
    def __init__(self) -> None:
        super().__init__()
        self.box = QueryBox(placeholder='Describe a moment, or "what was said"')
        self.status = Status()
        self.notices = Notices()

    def compose(self) -> ComposeResult:
        yield Quiet(self.box, self.status, id="top")
        yield self.notices
