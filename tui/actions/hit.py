"""What can be done with the hit under the cursor."""

import math
from dataclasses import replace
from functools import partial

from shotfind.engine import MAX_CENTROIDS, Centroid, Mark, Marks, Region
from shotfind.tui.keys import ZONES
from shotfind.tui.printable import clock
from shotfind.tui.programs import clipboard
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.search import SearchScreen


def _zone(region: Region) -> str:
    return ZONES[3 * min(int(region.y * 3), 2) + min(int(region.x * 3), 2)]


class HitActions(SearchScreen):
    def action_more_like_this(self) -> None:
        if self.moment:
            self.edit(self.draft.with_step(image=self.moment.frame))

    def action_judge(self, closer: bool) -> None:
        if self.moment:
            self.edit(self.draft.with_feedback(self.moment.frame, closer=closer))

    def action_copy(self) -> None:
        if self.hit:
            text = f"{self.hit.video} {clock(self.hit.time)}"
            clipboard.copy(self.app, text)
            self.notify(text, title="Copied")

    def action_mark(self) -> None:
        self._toggle(self.app.library.basket)

    def action_seen(self) -> None:
        self._toggle(self.app.library.seen)

    def _toggle(self, marks: Marks) -> None:
        if hit := self.hit:
            self.toggle_mark(marks, Mark(hit.video, hit.time, hit.start, hit.end))

    def action_seek(self, time: float) -> None:
        self.view.seek(time)

    def action_step_frames(self, frames: int) -> None:
        self.view.action_step_frames(frames)

    def _regions(self) -> list[Region]:
        if self.moment is None:
            return []
        video = self.app.easel.thumbnails.video(self.moment.video)
        return video.regions(video.index_at(self.moment.time))

    def _take(self, region: Region) -> None:
        """Thesis §5.2.1. The pen moves there too, ready to move the centroid or to repeat its colour."""
        sketch, centroid = self.canvas.sketch, Centroid(region.x, region.y, region.color)
        centroids = (*sketch.centroids, centroid)
        self.canvas.edit(replace(sketch, centroids=centroids, pen=(region.x, region.y), color=region.color))

    async def action_take_color(self) -> None:
        rows = [
            Row(_zone(region), "#{:02x}{:02x}{:02x}".format(*region.color), partial(self._take, region))._replace(
                closes=True, swatch=region.color, note="The largest patches come first."
            )
            for region in self._regions()
        ]
        if rows:
            await self.app.push_screen(Menu("Take a colour into the sketch", lambda: rows))

    def action_take_color_at(self, x: float, y: float) -> None:
        if regions := self._regions():
            self._take(min(regions, key=lambda region: math.dist((x, y), (region.x, region.y))))

    def action_take_signature(self) -> None:
        if regions := self._regions()[:MAX_CENTROIDS]:
            self.edit(self.draft.with_step(centroids=tuple(Centroid(r.x, r.y, r.color) for r in regions)))
