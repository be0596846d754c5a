"""Video-to-video search: the query's frames above their matches (LxTube fig. 9 and 11)."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.widgets import Static

from shotfind.engine import (
    DESCRIPTORS,
    Clip,
    Frame,
    Mark,
    Match,
    Pair,
    ShotfindError,
    SimilarOptions,
    SimilarResults,
    Weights,
)
from shotfind.tui.printable import clock, printable, span
from shotfind.tui.screens.clips.export import Export, clip_name
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.menu import Row, cycled
from shotfind.tui.screens.page import ListPage
from shotfind.tui.screens.similar.options import DESCRIPTOR_NAMES, MODES, Scene, SimilarMenu
from shotfind.tui.screens.similar.trials import Trials
from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card

_MOST_PAIRS = 24  # of a match; more are thinned out evenly
_PAIR_CAPTIONS = 3  # lines, besides the scores


class Similar(ListPage[Frame]):
    """Its answer is the frame to go to."""

    keyset = "similar"

    def __init__(self, ui: Ui, session: Session, video: Path, options: SimilarOptions, scene: Scene) -> None:
        self.labels = Static(markup=False)
        super().__init__(ui, self.labels)
        self._session = session
        self.video, self.options, self._scene = video, options, scene
        self.results: SimilarResults | None = None
        self._shown_options = options
        self._pair, self._shows_scores = 0, False
        self._query_key = object()  # stands for the query in the painter's cache, which outlives this screen
        self.thread = JobThread(session.loop, "similar")  # a file from outside the library must be decoded first

    def on_mount(self) -> None:
        self.pictures.explain("Reading the video…")
        self.follow(self._session.basket.changed, self.present)
        self.search(self.options)

    def on_unmount(self) -> None:
        self.thread.close()
        self.results = None  # they hold library files open

    def search(self, options: SimilarOptions) -> None:
        def show(results: SimilarResults) -> None:
            self.results, self._shown_options, self.list.cursor, self._pair = results, options, 0, 0
            self._show_notes()
            self.present()

        def fail(message: str) -> None:
            self.results = None
            self.pictures.explain(message)
            self.present()

        def advance(fraction: float) -> None:
            if self.is_closed or options is not self.options:
                raise ShotfindError("cancelled")
            self._session.loop.call_later(partial(self._show_progress, fraction))

        self.options = options
        find = partial(self._session.archive.library.similar, self.video, options, advance)
        self.thread.submit("search", find, show, fail)
        self.present()

    def _show_notes(self) -> None:
        if results := self.results:
            self.labels.update(printable(" ".join([*results.notes, " · ".join(results.labels) * self._shows_scores])))

    def action_scores(self) -> None:
        self._shows_scores = not self._shows_scores
        self._show_notes()
        self.present()

    def _show_progress(self, fraction: float) -> None:
        if not (self.is_closed or self.thread.idle):
            self.banner.show("Similar to", self.video.name, f"reading the video {fraction:.0%}")
            if self.results is None:
                self.pictures.explain(f"Reading the video… {fraction:.0%}")

    @property
    def match(self) -> Match | None:
        return self.results[self.list.cursor] if self.results else None

    @property
    def _pairs(self) -> list[Pair]:
        pairs = self.match.pairs if self.match else ()
        return list(pairs[:: max(1, math.ceil(len(pairs) / _MOST_PAIRS))])

    @property
    def frame(self) -> Frame | None:
        """The matching key-frame under the cursor."""
        match, pairs = self.match, self._pairs
        if match is None:
            return None
        return Frame(match.video, pairs[min(self._pair, len(pairs) - 1)].time if pairs else match.start)

    def present(self) -> None:
        state = MODES[self.options.mode] if self.thread.idle else "searching…"
        part = "" if math.isinf(self.options.end) else f" {span(self.options.start, self.options.end)}"
        self.banner.show("Similar to", self.video.name + part, state)
        self.list.show([self._row(match) for match in self.results or ()])
        if self.results:
            self._show_pairs(self.results, self.results[self.list.cursor])
        elif self.results is not None:
            self.pictures.explain(f"Nothing matches. {self.ui.keymap.first('similar_mode')} tries another mode.")

    def _row(self, match: Match) -> Row:
        basket = self._session.basket.scenes
        badges = "●" * any(basket.at(match.video, pair.time) for pair in match.pairs) + "⊘" * match.offline
        badges += "?" * match.unsure
        whole = self._shown_options.mode == "videos"
        value = f"{badges} {match.score:.2f}" if whole else f"{badges} {span(match.start, match.end)}"
        note = f"{match.video.parent.name}/" if whole else f"for {span(match.query_start, match.query_end)}"
        return Row(printable(match.video.stem), value.strip(), note=printable(note))

    @property
    def _grid(self) -> tuple[int, int]:
        """Columns, and bands of a query's frames above their matches: as few as will hold all pairs."""
        (width, height), captions = self.pictures.size, _PAIR_CAPTIONS + len(DESCRIPTORS) * self._shows_scores
        for columns in range(1, max(1, round(width / (13 + width / 10))) + 1):
            bands = max(1, round(height / (2 * picture_rows(width // columns) + captions)))
            if columns * bands >= len(self._pairs):
                break
        return columns, bands

    def _show_pairs(self, results: SimilarResults, match: Match) -> None:
        pairs, (columns, bands) = self._pairs, self._grid
        self._pair = max(0, min(self._pair, len(pairs) - 1))
        first = self._pair - self._pair % (columns * bands)
        rows = []
        for left in range(first, min(first + columns * bands, len(pairs)), columns):
            band = list(enumerate(pairs))[left : left + columns]
            rows.append([self._query_card(results, pair) for _, pair in band])
            rows.append([self._match_card(match, pair, index) for index, pair in band])
        self.pictures.show(rows, columns)

    def _query_card(self, results: SimilarResults, pair: Pair) -> Card:
        picture = partial(results.query.thumbnail, pair.query_time)
        return Card((self._query_key, pair.query_time), picture, [("query", clock(pair.query_time))])

    def _match_card(self, match: Match, pair: Pair, index: int) -> Card:
        names = DESCRIPTORS if self._shows_scores else ()
        similarities = [(DESCRIPTOR_NAMES[name], f"{getattr(pair, name):.2f}") for name in names]
        captions = [
            (f"{index + 1} of {len(self._pairs)}", clock(pair.time)),
            *similarities,
            ("", ""),
        ]
        return self.card_of(Frame(match.video, pair.time))._replace(captions=captions, selected=index == self._pair)

    def move_sideways(self, direction: int) -> None:
        self._pair += direction

    def action_point(self, row: int, column: int) -> None:
        columns, bands = self._grid
        self._pair += row // 2 * columns + column - self._pair % (columns * bands)
        self.present()

    def action_mode(self) -> None:
        self.search(replace(self.options, mode=cycled(list(MODES), self.options.mode, 1)))

    async def action_options(self) -> None:
        await self.app.push_screen(SimilarMenu(self.ui, self.options, self._scene, self.search))

    async def action_feedback(self) -> None:
        def take(weights: Weights | None) -> None:
            if weights:
                self.search(replace(self.options, weights=weights))

        library = self._session.archive.library
        await self.app.push_screen(Trials(self.ui, library, self.video, self.options, self.thread), take)

    def action_go_to(self) -> None:
        if self.frame:
            self.finish(self.frame)

    async def action_play(self) -> None:
        if frame := self.frame:
            await self.app.push_screen(Player(self.ui, self._session, frame.video, frame.time))

    def _with_clip(self, use: Callable[[Clip], object]) -> None:
        """A segment or a piece is taken whole; of a similar video, the scene under the cursor."""
        match, frame = self.match, self.frame
        if match is None or frame is None:
            return
        if self._shown_options.mode != "videos":
            use(Clip(match.video, match.start, match.end, frame.time))
        else:
            self._session.archive.with_video(
                frame.video, lambda video: use(Clip(video.path, *video.scene(video.index_at(frame.time)), frame.time))
            )

    def action_mark(self) -> None:
        self._with_clip(lambda clip: self._session.basket.toggle(Mark.of(clip)))

    def action_export(self) -> None:
        export = partial(Export, self.ui, self._session.exporter)
        if self.results and self._shown_options.mode == "compile":
            pieces = [Clip(piece.video, piece.start, piece.end, piece.start) for piece in self.results]
            self.app.push_screen(export("the compilation", pieces, "joined"))
        else:
            self._with_clip(lambda clip: self.app.push_screen(export(clip_name(clip), [clip])))
