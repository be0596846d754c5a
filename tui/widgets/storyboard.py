"""The whole video of the hit under the cursor, in a few frames. It has the room of an unused sketch."""

from functools import partial

from shotfind.engine import Hit, IndexedVideo
from shotfind.tui.drawing.easel import SURROUNDINGS
from shotfind.tui.drawing.thumbnails import identity
from shotfind.tui.printable import clock
from shotfind.tui.state.compaction import evenly
from shotfind.tui.state.layout import Grid
from shotfind.tui.widgets.sheet import Card, Sheet


class Storyboard(Sheet):
    def __init__(self) -> None:
        super().__init__(delay=SURROUNDINGS)
        self._times: list[float] = []

    def follow(self, hit: Hit | None) -> None:
        easel = self.app.easel
        if hit and self.size:
            easel.submit(self, partial(easel.thumbnails.video, hit.video), self._lay_out, SURROUNDINGS)
        else:
            easel.cancel(self)
            self.show((), 1)

    def _lay_out(self, video: IndexedVideo) -> None:
        grid, picture = Grid.fit(*self.size, "medium", context=0), self.app.easel.thumbnails.picture
        frames = evenly(range(len(video)), len(grid))
        self._times = [float(video.times[frame]) for frame in frames]
        cards = [
            Card(identity(video, frame), partial(picture, video, frame), [(clock(time), "")])
            for frame, time in zip(frames, self._times, strict=True)
        ]
        self.show_in_rows(cards, grid.columns)

    async def point(self, row: int, column: int) -> None:
        await self.run_action(f"screen.seek({self._times[row * self._columns + column]})")
