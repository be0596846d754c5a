"""What can be done with the hit under the cursor."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import App

from shotfind.engine import MAX_CENTROIDS, Centroid, Hit, IndexedVideo, Mark, Poster, Region
from shotfind.tui.keys import ZONES
from shotfind.tui.printable import clock, counted
from shotfind.tui.screens.clips.mpv import play_in_mpv
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.state.browsing import has_picture
from shotfind.tui.state.marks import MarkList
from shotfind.tui.state.session import Session
from shotfind.tui.terminal import clipboard
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.results import ResultsView
from shotfind.tui.widgets.sketch.editor import SketchCanvas


def _zone(region: Region) -> str:
    return ZONES[3 * min(int(region.y * 3), 2) + min(int(region.x * 3), 2)]


def _plays_from(hit: Hit) -> float:
    """A sentence, a chapter or a video is played whole."""
    return hit.start if hit.words or isinstance(hit, Poster) else hit.time


class HitActions(Actions):
    def __init__(self, app: App[Any], ui: Ui, session: Session, canvas: SketchCanvas, view: ResultsView) -> None:
        super().__init__(app, ui, session)
        self.canvas, self.view = canvas, view

    def action_more_like_this(self) -> None:
        if self.search.moment:
            self.search.edit(self.draft.with_step(image=self.search.moment.frame))

    def action_judge(self, closer: bool) -> None:
        if self.search.moment:
            self.search.edit(self.draft.with_feedback(self.search.moment.frame, closer=closer))

    def action_copy(self) -> None:
        if hit := self.search.hit:
            clipboard.copy(self.app, f"{hit.video} {clock(hit.time)}")

    async def action_play(self) -> None:
        if hit := self.search.hit:
            marked = self.session.basket.scenes.of(hit, by_itself=bool(hit.words))
            clip = None if isinstance(hit, Poster) else marked[0] if marked else Mark.of(hit)
            player = Player(self.ui, self.session, hit.video, _plays_from(hit), clip=clip)
            await self.app.push_screen(player, partial(self._keep_place, hit))

    def _keep_place(self, played: Hit, time: float | None) -> None:
        def go(video: IndexedVideo) -> None:
            if time is not None and self.search.hit and self.search.hit.frame == played.frame:
                self.search.browsing.scroll_to_time(video, time)
                self.search.scrolled.emit()

        self.archive.with_video(played.video, go)

    def action_mpv(self) -> None:
        if hit := self.search.hit:
            play_in_mpv(self.archive, hit.video, _plays_from(hit), hit.time)

    def action_mark(self) -> None:
        if ranks := self.view.selection:
            self._toggle_all(ranks)
        else:
            self._toggle(self.session.basket)

    def action_mark_to_here(self) -> None:
        if self.search.browsing.hits:
            self._toggle_all(self.view.ranks_from(0))

    def _toggle_all(self, ranks: list[int]) -> None:
        """As one step to undo. They come out only if all are in."""
        browsing, basket, by_itself = self.search.browsing, self.session.basket, self.view.has_lines
        clips = [Mark.of(hit) for hit in map(browsing.at, ranks) if has_picture(hit)]
        new = clips if basket.read_only else basket.scenes.lacking(clips, by_itself)
        browsing.anchor = None
        basket.toggle(*clips, by_itself=by_itself)
        self.app.notify(f"{counted(len(new or clips), 'hit')} {'went into' if new else 'came out of'} the basket.")

    def action_seen(self) -> None:
        self._toggle(self.session.seen)

    def _toggle(self, marks: MarkList) -> None:
        if hit := self.search.hit:
            marks.toggle(Mark.of(hit), by_itself=bool(hit.words))

    def _with_regions(self, use: Callable[[list[Region]], object]) -> None:
        def read(video: IndexedVideo) -> None:
            if moment and (regions := video.regions(video.index_at(moment.time))):
                use(regions)

        if moment := self.search.moment:
            self.archive.with_video(moment.video, read)

    def _take(self, region: Region) -> None:
        """Thesis §5.2.1. The pen moves there too, ready to move the centroid or to repeat its colour."""
        sketch, centroid = self.canvas.sketch, Centroid(region.x, region.y, region.color)
        centroids = (*sketch.centroids, centroid)
        self.canvas.edit(replace(sketch, centroids=centroids, pen=(region.x, region.y), color=region.color))

    def action_take_color(self) -> None:
        def row(region: Region) -> Row:
            name, note = f"#{bytes(region.color).hex()}", "The largest patches come first."
            return Row(_zone(region), name, partial(self._take, region), closes=True, swatch=region.color, note=note)

        def offer(regions: list[Region]) -> None:
            self.app.push_screen(Menu(self.ui, "Take a colour into the sketch", lambda: list(map(row, regions))))

        self._with_regions(offer)

    def action_take_color_at(self, x: float, y: float) -> None:
        self._with_regions(lambda regions: self._take(min(regions, key=lambda r: math.dist((x, y), (r.x, r.y)))))

    def action_take_signature(self) -> None:
        def take(regions: list[Region]) -> None:
            centroids = tuple(Centroid(r.x, r.y, r.color) for r in regions[:MAX_CENTROIDS])
            self.search.edit(self.draft.with_step(centroids=centroids))

        self._with_regions(take)
