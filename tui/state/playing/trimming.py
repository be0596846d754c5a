"""New in and out points for clips. They land on frames, so all of this decodes, in the thread of the marks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from shotfind.engine import FRAME_TOLERANCE, Mark, ShotfindError
from shotfind.tui.printable import exact_clock
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.basket.sizes import length_of
from shotfind.tui.state.playing.cuts import next_cut, previous_cut, scene_at
from shotfind.tui.state.playing.frames import FrameReader, Still, with_in_point, with_out_point
from shotfind.tui.state.playing.typed_time import typed_time

IN, OUT = 0, 1


def typed_length(text: str, now: float) -> float:
    """In seconds. With a sign it counts from `now`."""
    try:
        seconds = typed_time(text, now, math.inf)
    except ShotfindError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise ShotfindError(f"{text!r} gives no length: type it like 5, 2.5s, 1:30 or +1")
    return seconds


class Trimmer:
    def __init__(self, archive: Archive, max_side: int) -> None:
        self._archive, self._max_side = archive, max_side
        self._readers: dict[tuple[Path, int], FrameReader] = {}

    def close(self) -> None:
        while self._readers:
            self._readers.popitem()[1].close()

    def stills(self, mark: Mark) -> tuple[Still, Still]:
        """Its first and its last frame."""
        return self._reader(mark, IN).at(mark.start), self._reader(mark, OUT).before(mark.end)

    def stepped(self, point: int, seconds: float, frames: int, mark: Mark) -> Mark:
        reader = self._reader(mark, point)
        moved = (with_in_point, with_out_point)[point](mark, reader, seconds, frames)
        if frames and reader.from_thumbnails:
            raise ShotfindError(f"{mark.video} is offline: connect its drive to step by frames")
        return moved

    def at_cut(self, point: int, direction: int, mark: Mark) -> Mark:
        """An in point goes to the start of a scene and an out point to the end of one, so transitions stay out."""
        video, last = self._reader(mark, point).video, mark.end - 2 * FRAME_TOLERANCE
        if point == IN:
            time = (next_cut if direction > 0 else previous_cut)(video, mark.start)
        elif direction < 0:
            start, time = scene_at(video, last)
            time = time if time < last else min(scene_at(video, start - 3 * FRAME_TOLERANCE)[1], start)
        elif (time := scene_at(video, last)[1]) <= mark.end + FRAME_TOLERANCE:
            time = scene_at(video, next_cut(video, last))[1]
        return self._moved(mark, point, time, "there is no cut inside the clip")

    def at_typed_time(self, point: int, text: str, mark: Mark) -> Mark:
        time = typed_time(text, (mark.start, mark.end)[point], self._reader(mark, point).video.duration)
        other = "not before the out point" if point == IN else "not after the in point"
        return self._moved(mark, point, time, f"{exact_clock(time)} is {other}: move that one first")

    def with_typed_length(self, text: str, mark: Mark) -> Mark:
        """The in point stays, unless the video would end too soon."""
        length = typed_length(text, mark.end - mark.start)
        latest = max(self._reader(mark, IN).video.duration - length, 0)
        return self._from(mark, min(mark.start, latest), length)

    def fitted(self, text: str, marks: Sequence[Mark]) -> list[Mark]:
        """The longest are cut to one length, each around the frame that was found, so that all take the typed time.

        None is made longer, since it would run into the next shot.
        """
        left, now = typed_length(text, length_of(marks)), length_of(marks)
        if left > now + FRAME_TOLERANCE:
            raise ShotfindError(f"the basket is only {now:.2f} s long: add clips, or make some longer")
        fitted = list(marks)
        by_length = sorted(range(len(marks)), key=lambda index: marks[index].end - marks[index].start)
        for done, index in enumerate(by_length):
            mark, share = marks[index], max(left, 0) / (len(marks) - done)
            if mark.end - mark.start > share:
                start = max(mark.start, min(mark.time - share / 2, mark.end - share))
                mark = fitted[index] = replace(cut := self._from(mark, start, share), end=min(cut.end, mark.end))
            left -= mark.end - mark.start  # so the next share makes up for this one's rounding
        return fitted

    def split_time(self, text: str, mark: Mark) -> float:
        """As typed, or else at its first cut, or else in its middle."""
        video = self._reader(mark, IN).video
        time = typed_time(text, mark.start, video.duration) if text else next_cut(video, mark.start)
        if not text and time > mark.end - FRAME_TOLERANCE:
            time = (mark.start + mark.end) / 2
        time = self._frame_edge(mark, IN, time)
        if not mark.start + FRAME_TOLERANCE < time < mark.end - FRAME_TOLERANCE:
            raise ShotfindError(f"{exact_clock(time)} is not inside the clip, so it cannot be split there")
        return time

    def _moved(self, mark: Mark, point: int, time: float, refusal: str) -> Mark:
        time = self._frame_edge(mark, point, time)
        moved = replace(mark, start=time) if point == IN else replace(mark, end=time)
        if moved.end - moved.start < FRAME_TOLERANCE:
            raise ShotfindError(refusal)
        return moved

    def _from(self, mark: Mark, start: float, length: float) -> Mark:
        """With one frame at least."""
        start = self._frame_edge(mark, IN, start)
        end = self._frame_edge(mark, OUT, start + length)
        moved = replace(mark, start=start, end=end)
        return moved if end > start + FRAME_TOLERANCE else with_out_point(moved, self._reader(mark, OUT), 0, 0)

    def _frame_edge(self, mark: Mark, point: int, time: float) -> float:
        """The nearest time at which a frame comes or goes. An offline video's frames are unknown."""
        reader = self._reader(mark, point)
        still, time = reader.at(time), min(time, reader.video.duration)
        edges = max(still.time, 0), min(still.until, reader.video.duration)
        return time if reader.from_thumbnails else min(edges, key=lambda edge: abs(edge - time))

    def _reader(self, mark: Mark, point: int) -> FrameReader:
        """Each point has its own, so that neither has to seek for the other."""
        if any(video != mark.video for video, _ in self._readers):
            self.close()
        open_video = partial(self._archive.unchanged_video, mark.video, mark.start, mark.end)
        return self._readers.setdefault((mark.video, point), FrameReader(open_video, self._max_side))
