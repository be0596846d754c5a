"""A transcript that scrolls. Only the lines in view are laid out, so it may have any length."""

from collections.abc import Mapping, Sequence

from textual.strip import Strip

from shotfind.tui.printable import clock
from shotfind.tui.state.marks import MarkList
from shotfind.tui.state.words.transcript import Transcript
from shotfind.tui.widgets.drawing.text import highlighted, wrapped
from shotfind.tui.widgets.lines import Lines, Ui, text_line

ON_SCREEN = "▭ "  # goes before text that is written
_MARGIN = 2  # lines that stay in view beyond the cursor
_WIDEST = 110  # cells; the eye loses a longer line


class TranscriptView(Lines):
    def __init__(self, ui: Ui, basket: MarkList) -> None:
        super().__init__(ui)
        self._basket = basket
        self.transcript: Transcript | None = None
        self.matches: Mapping[int, Sequence[tuple[int, int]]] = {}
        self.message = ""  # stands in for a transcript without lines
        self.numbers: list[int] = []  # of the line on each row
        self._top: int | None = None

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, transcript = self.ui.theme, self.transcript
        if not (transcript and transcript.lines):
            paragraphs = [wrapped([(text, theme.text)], width, height) or [[]] for text in self.message.split("\n")]
            return [text_line(width, theme.text, row) for rows in paragraphs for row in rows]
        self._top = self._scrolled(transcript, width, height)
        rows: list[Strip] = []
        self.numbers = []
        for number in range(self._top, len(transcript.lines)):
            rows += self._rows(transcript, number, width, height)
            self.numbers += [number] * (len(rows) - len(self.numbers))
            if len(rows) >= height:
                break
        return rows[:height]

    def _scrolled(self, transcript: Transcript, width: int, height: int) -> int:
        """The first line to show: as before if the cursor is in view, and after a jump, one that centres it."""

        def top_for(last: int, room: int) -> int:
            while last >= 0 and (room := room - len(self._rows(transcript, last, width, height))) >= 0:
                last -= 1
            return min(last + 1, cursor)

        cursor, final = transcript.cursor, len(transcript.lines) - 1
        least, most = top_for(min(cursor + _MARGIN, final), height), max(cursor - _MARGIN, 0)
        if self._top is None or not least - _MARGIN <= self._top <= most + _MARGIN:
            return min(top_for(cursor, height // 2), top_for(final, height))
        return max(min(self._top, most), least)

    def _rows(self, transcript: Transcript, number: int, width: int, height: int) -> list[Strip]:
        theme, line = self.ui.theme, transcript.lines[number]
        is_selected = transcript.anchor is not None and number in transcript.selected
        style = {"said": theme.text, "written": theme.faint, "titled": theme.heading}[line.kind]
        marks = self._basket.scenes.spans(transcript.video)
        is_marked = any(start <= line.start + 0.05 and line.end - 0.05 <= end for start, end in marks)
        time = clock(line.start).rjust(len(clock(transcript.lines[-1].start)))
        if number not in (0, transcript.cursor) and clock(transcript.lines[number - 1].start) == clock(line.start):
            time = " " * len(time)  # so the lines of one slide stand together
        lead = ON_SCREEN if line.kind == "written" else ""
        spans = highlighted(line.text, self.matches.get(number, ()), style, theme.match)
        rows = []
        for y, row in enumerate(wrapped(spans, min(width - len(time + lead) - 4, _WIDEST), height) or [[]]):
            left = [
                ("●" if is_marked and not y else " ", theme.accent),
                (" " * len(time) if y else time, theme.selected if number == transcript.cursor else theme.faint),
                (" ┃ " if is_selected else "   ", theme.accent),
                (" " * len(lead) if y else lead, theme.faint),
            ]
            rows.append(text_line(width, theme.text, [*left, *row]))
        return rows
