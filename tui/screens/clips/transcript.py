"""All that is said and written in a video, beside the frame of the line under the cursor."""

import math
from dataclasses import replace

from textual import events

from shotfind.engine import Filters, Hit, Query, Step
from shotfind.tui import wording
from shotfind.tui.printable import counted, span
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.extras import ExtrasMenu
from shotfind.tui.screens.page import Page
from shotfind.tui.screens.prompt import Prompt
from shotfind.tui.state.session import Session
from shotfind.tui.state.words.offers import Typed
from shotfind.tui.state.words.transcript import Transcript
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.preview import Preview
from shotfind.tui.widgets.tile import Badges
from shotfind.tui.widgets.words.transcript_view import TranscriptView

_MOST_MATCHES = 2000


class TranscriptPage(Page[float]):
    """It opens on the `hit`. Its answer is the time to go to."""

    keyset = "transcript"

    def __init__(self, ui: Ui, session: Session, hit: Hit) -> None:
        self.view = TranscriptView(ui, session.basket)
        self.preview = Preview(ui, session.archive, Badges(session.search, session.basket, session.seen), brief=True)
        super().__init__(ui, self.view, self.preview)
        self._session, self._hit, self._video = session, hit, hit.video
        self.transcript = Transcript(hit.video, ())
        typed = Typed.of(session.search.draft.query)
        self._sought = typed.words if typed and typed.form == "words" else ""

    def on_mount(self) -> None:
        self.follow(self._session.archive.changed, self._read)
        for signal in (self._session.basket.changed, self._session.indexer.changed):
            self.follow(signal, self.present)
        self._read()

    def on_unmount(self) -> None:
        for name in ("transcript", "find in transcript"):
            self._session.archive.quick_jobs.cancel(name)

    def _read(self) -> None:
        """Again whenever an indexer has stored more. The cursor and the selection stay on their lines."""

        def show(new: Transcript) -> None:
            old, hit = self.transcript, self._hit
            if self.view.transcript is None or new.lines != old.lines:

                def moved(number: int) -> int:
                    return new.number_at(old.lines[number].start, old.lines[number].source, old.lines[number].text)

                new.cursor = moved(old.cursor) if old.lines else new.number_at(hit.time, hit.source, hit.words or "")
                new.anchor = None if old.anchor is None else moved(old.anchor)
                self.transcript = self.view.transcript = new
                self.view.matches = {}
                self._find(self._sought)
                self.present()

        def read() -> Transcript:
            return Transcript(self._video, self._session.archive.video(self._video).lines(), self._hit.source)

        self._session.archive.quick_jobs.submit("transcript", read, show)

    def _find(self, words: str, and_go: bool = False) -> None:
        transcript, library, self._sought = self.transcript, self._session.archive.library, words

        def find() -> dict[int, list[tuple[int, int]]]:
            steps, here = (Step(said=words), Step(written=words)), Filters(inside=(str(self._video),))
            queries = (Query((step,), filters=here, prefix=True) for step in steps)
            return transcript.matches([hit for query in queries for hit in library.search(query, _MOST_MATCHES)])

        def show(matches: dict[int, list[tuple[int, int]]]) -> None:
            self.view.matches = matches
            if and_go and transcript.cursor not in matches:
                self.action_match(1)
            self.present()

        if words:
            self._session.archive.quick_jobs.submit("find in transcript", find, show)

    def present(self) -> None:
        transcript, indexer = self.transcript, self._session.indexer
        if self.view.transcript:
            self.view.message = wording.why_no_lines(indexer, self.ui.keymap)
        self.view.redraw()
        self.banner.show(
            "Transcript", self._video.name, self._state() if transcript.lines else wording.indexing(indexer)
        )
        if transcript.lines:
            line = transcript.lines[transcript.cursor]
            shown = replace(self._hit, time=line.start, start=line.start, end=line.end, steps=(line.start,))
            self.preview.show(replace(shown, words=line.text, source=line.source, highlights=()))
        elif self.view.transcript:
            self.preview.show(self._hit)

    def _state(self) -> str:
        transcript = self.transcript
        if transcript.anchor is not None:
            clip = transcript.clip
            return f"selected {span(clip.start, clip.end)} · {clip.end - clip.start:.1f} s"
        found = f"“{self._sought}” in {counted(len(self.view.matches), 'line')} · " if self._sought else ""
        return f"{found}{transcript.cursor + 1:,} of {len(transcript.lines):,}"

    def _go(self, number: int) -> None:
        self.transcript.move_to(number)
        self.present()

    def action_move(self, sideways: int, down: int) -> None:
        self._go(self.transcript.cursor + down)

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * max(len(set(self.view.numbers)) - 1, 1))

    def action_jump(self, to_end: bool) -> None:
        self._go(len(self.transcript.lines) * to_end)

    def action_match(self, direction: int) -> None:
        """Past the last one, it goes round."""
        cursor, count = self.transcript.cursor, len(self.transcript.lines)
        if self.view.matches:
            self._go(min(self.view.matches, key=lambda number: ((number - cursor) * direction - 1) % count))

    async def action_find(self) -> None:
        advice = "Words that are said or on screen in this video."
        await self.app.push_screen(Prompt(self.ui, "Find", lambda words: self._find(words, and_go=True), advice))

    def action_select(self) -> None:
        transcript = self.transcript
        transcript.anchor = transcript.cursor if transcript.anchor is None and transcript.lines else None
        self.present()

    def action_close(self) -> None:
        if self.transcript.anchor is None:
            self.finish(None)
        else:
            self.action_select()

    def action_mark(self) -> None:
        transcript, basket = self.transcript, self._session.basket
        if transcript.lines:
            clip, is_selection, transcript.anchor = transcript.clip, transcript.anchor is not None, None
            if is_selection:
                basket.add(clip)
            else:
                basket.toggle(clip, by_itself=True)

    async def action_play(self) -> None:
        if self.transcript.lines:
            clip = self.transcript.clip
            end = math.inf if self.transcript.anchor is None else clip.end
            await self.app.push_screen(Player(self.ui, self._session, self._video, clip.start, end))

    def action_go_to(self) -> None:
        self.finish(self.transcript.lines[self.transcript.cursor].start if self.transcript.lines else None)

    async def action_extras(self) -> None:
        await self.app.push_screen(ExtrasMenu(self.ui, self._session))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        x, y = event.screen_offset - self.view.region.offset
        if 0 <= x < self.view.size.width and 0 <= y < len(self.view.numbers):
            self._go(self.view.numbers[y])
