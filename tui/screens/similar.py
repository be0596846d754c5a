"""Video-to-video search: the query's frames above their matches (LxTube fig. 9 and 11)."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Static

from shotfind.engine import DESCRIPTORS, Clip, Frame, Mark, Match, Pair, SimilarOptions, SimilarResults, Weights
from shotfind.tui.background import Background
from shotfind.tui.keymap import bindings
from shotfind.tui.printable import clock, printable
from shotfind.tui.screens.export import Export
from shotfind.tui.screens.menu import Row
from shotfind.tui.screens.page import ListPage
from shotfind.tui.screens.similar_options import DESCRIPTOR_NAMES, MODES, SimilarMenu, cycled
from shotfind.tui.screens.trials import Trials
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.widgets.sheet import Card

_MOST_PAIRS = 24  # of a match; more are thinned out evenly
_PAIR_CAPTIONS = 2 + len(DESCRIPTORS) + 1  # lines


class Similar(ListPage[Frame]):
    """Its answer is the frame to go to. `scene` is the part of the video that can be asked about alone."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("similar", "list", "page")
    place = "similar"

    def __init__(self, video: Path, options: SimilarOptions, scene: tuple[float, float] | None = None) -> None:
        self.labels = Static(markup=False)
        super().__init__(self.labels)
        self.video, self.options, self._scene = video, options, scene
        self.results: SimilarResults | None = None
        self._shown_options = options
        self._pair = 0
        self.thread = Background(self.app, "similar")  # a file from outside the library must be decoded first

    def on_mount(self) -> None:
        self.sheet.explain("Reading the video…")
        self.search(self.options)

    def on_unmount(self) -> None:
        self.thread.close()

    def search(self, options: SimilarOptions) -> None:
        def show(results: SimilarResults) -> None:
            self.results, self._shown_options, self.list.cursor, self._pair = results, options, 0, 0
            self.labels.update(printable(" ".join([*results.notes, " · ".join(results.labels)])))
            self.present()

        def fail(message: str) -> None:
            self.results = None
            self.sheet.explain(message)
            self.present()

        self.options = options
        self.thread.submit("search", partial(self.app.library.similar, self.video, options), show, fail)
        self.present()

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
        part = "" if math.isinf(self.options.end) else f" {_span(self.options.start, self.options.end)}"
        self.banner.show("Similar to", self.video.name + part, state)
        self.show_rows([self._row(match) for match in self.results or ()])
        if self.results:
            self._show_pairs(self.results, self.results[self.list.cursor])
        elif self.results is not None:
            self.sheet.explain(f"Nothing matches. {self.app.keymap.first('similar_mode')} tries another mode.")

    def _row(self, match: Match) -> Row:
        basket = self.app.main.view.notes.basket
        badges = "●" * any(basket.at(match.video, pair.time) for pair in match.pairs) + "⊘" * match.offline
        whole = self._shown_options.mode == "videos"
        value = f"{badges} {match.score:.2f}" if whole else f"{badges} {_span(match.start, match.end)}"
        note = f"{match.video.parent.name}/" if whole else f"for {_span(match.query_start, match.query_end)}"
        return Row(printable(match.video.stem), value.strip(), note=printable(note))

    @property
    def _grid(self) -> tuple[int, int]:
        """Columns, and bands of a query's frames above their matches: as few as will hold all pairs."""
        width, height = self.sheet.size
        for columns in range(1, max(1, round(width / (13 + width / 10))) + 1):
            bands = max(1, round(height / (2 * picture_rows(width // columns) + _PAIR_CAPTIONS)))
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
            rows.append([_query_card(results, pair) for _, pair in band])
            rows.append([self._match_card(match, pair, place) for place, pair in band])
        self.sheet.show(rows, columns)

    def _match_card(self, match: Match, pair: Pair, place: int) -> Card:
        similarities = [(DESCRIPTOR_NAMES[name], f"{getattr(pair, name):.2f}") for name in DESCRIPTORS]
        captions = [(f"{place + 1} of {len(self._pairs)}", clock(pair.time)), *similarities, ("", "")]
        return self.card_of(Frame(match.video, pair.time))._replace(captions=captions, selected=place == self._pair)

    def move_sideways(self, way: int) -> None:
        self._pair += way

    def action_point(self, row: int, column: int) -> None:
        columns, bands = self._grid
        self._pair += row // 2 * columns + column - self._pair % (columns * bands)
        self.present()

    def action_mode(self) -> None:
        self.search(replace(self.options, mode=cycled(list(MODES), self.options.mode, 1)))

    async def action_options(self) -> None:
        await self.app.push_screen(SimilarMenu(self.options, self._scene, self.search))

    async def action_feedback(self) -> None:
        def take(weights: Weights | None) -> None:
            if weights:
                self.search(replace(self.options, weights=weights))

        await self.app.push_screen(Trials(self.video, self.options, self.thread), take)

    def action_go_to(self) -> None:
        if self.frame:
            self.finish(self.frame)

    async def action_play(self) -> None:
        if frame := self.frame:
            await self.app.main.play(frame.video, frame.time)

    def _clip(self, match: Match, frame: Frame) -> Clip:
        """A segment or a piece is taken whole; of a similar video, the scene under the cursor."""
        if self._shown_options.mode != "videos":
            return Clip(match.video, match.start, match.end, frame.time)
        video = self.app.easel.thumbnails.video(match.video)
        return Clip(match.video, *video.scene(video.index_at(frame.time)), frame.time)

    def action_mark(self) -> None:
        if self.match and self.frame:
            clip = self._clip(self.match, self.frame)
            self.app.main.toggle_mark(self.app.library.basket, Mark(clip.video, clip.time, clip.start, clip.end))

    async def action_export(self) -> None:
        if self.results and self._shown_options.mode == "compile":
            pieces = [Clip(piece.video, piece.start, piece.end, piece.start) for piece in self.results]
            await self.app.push_screen(Export("the compilation", pieces, "joined"))
        elif self.match and self.frame:
            clip = self._clip(self.match, self.frame)
            await self.app.push_screen(Export(f"{clip.video.name} {_span(clip.start, clip.end)}", [clip]))


def _span(start: float, end: float) -> str:
    return f"{clock(start)}–{clock(end)}"


def _query_card(results: SimilarResults, pair: Pair) -> Card:
    picture = partial(results.query.thumbnail, pair.query_time)
    return Card((results.query, pair.query_time), picture, [("query", clock(pair.query_time))])
