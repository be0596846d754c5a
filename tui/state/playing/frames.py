"""A video's frames by time, for playing, stepping and trimming."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shotfind.engine import FRAME_TOLERANCE, IndexedVideo, Mark, Pixels, ShotfindError

_SEEK_BEYOND = 1.5  # seconds; a frame that lies further ahead is sought
_LEAD_IN = 0.5  # seconds; decoded before an earlier frame, for the steps back that tend to follow
_KEPT = 32  # frames
_SIDES = (160, 1280)  # pixels; larger frames take too long to send


class Still(NamedTuple):
    time: float
    until: float  # infinite for the last frame
    picture: Pixels


class FrameReader:
    """For one thread. Where the file cannot be read, its thumbnails stand in."""

    def __init__(self, open_video: Callable[[], IndexedVideo], max_side: int) -> None:
        self._open_video, self._max_side = open_video, min(max(max_side, _SIDES[0]), _SIDES[1])
        self.from_thumbnails = False
        self._frames: Iterator[tuple[float, Pixels]] = iter(())
        self._recent: deque[tuple[float, Pixels]] = deque(maxlen=_KEPT)

    @cached_property
    def video(self) -> IndexedVideo:
        return self._open_video()

    def is_near(self, time: float) -> bool:
        """Whether that frame can be reached without seeking."""
        return bool(self._recent) and self._recent[0][0] - FRAME_TOLERANCE <= time <= self._recent[-1][0] + _SEEK_BEYOND

    def at(self, time: float, frames_on: int = 0) -> Still:
        """The frame on show at `time`, or the one that many frames later or earlier."""
        still = self._at(max(time, 0))
        for _ in range(abs(frames_on)):
            still = self.before(still.time) if frames_on < 0 else self._at(min(still.until, self.video.duration))
        return still

    def before(self, time: float) -> Still:
        """The last frame of a clip that ends at `time`."""
        return self._at(max(time - 2 * FRAME_TOLERANCE, 0))

    def thumbnail_at(self, time: float) -> Still:
        """The latest key-frame by then, which costs no decoding of the video."""
        index, times = self._key_frame_before(time), self.video.times
        until = float(times[index + 1]) if index + 1 < len(times) else math.inf
        return Still(float(times[index]), until, self.video.thumbnail(index))

    def _key_frame_before(self, time: float) -> int:
        return max(int(np.searchsorted(self.video.times, time + FRAME_TOLERANCE, "right")) - 1, 0)

    def close(self) -> None:
        self._frames = iter(())  # closes the file
        self._recent.clear()
        vars(self).pop("video", None)

    def _at(self, time: float) -> Still:
        recent = self._recent
        if not self.is_near(time):
            self._frames = self._read(max(time - _LEAD_IN, 0) if recent and time < recent[0][0] else time)
            recent.clear()
        while (len(recent) < 2 or recent[-1][0] <= time + FRAME_TOLERANCE) and (frame := next(self._frames, None)):
            recent.append(frame)
        index = max(sum(start <= time + FRAME_TOLERANCE for start, _ in recent) - 1, 0)
        return Still(recent[index][0], recent[index + 1][0] if index + 1 < len(recent) else math.inf, recent[index][1])

    def _read(self, start: float) -> Iterator[tuple[float, Pixels]]:
        self.from_thumbnails = True
        with suppress(ShotfindError):
            for frame in self.video.frames(start, self._max_side):
                self.from_thumbnails = False
                yield frame
        if self.from_thumbnails:
            for index in range(self._key_frame_before(start), len(self.video)):
                yield float(self.video.times[index]), self.video.thumbnail(index)


def with_in_point(mark: Mark, reader: FrameReader, seconds: float, frames: int) -> Mark:
    """In and out points land on frames, and at least one frame stays between them."""
    first = reader.at(mark.start + seconds, frames)
    start = first.time if first.until <= mark.end else reader.before(mark.end).time
    return replace(mark, start=min(max(start, 0), mark.end))


def with_out_point(mark: Mark, reader: FrameReader, seconds: float, frames: int) -> Mark:
    last = reader.at(reader.before(mark.end + seconds).time, frames)
    end = last.until if last.time >= mark.start else reader.at(mark.start).until
    return replace(mark, end=max(min(end, reader.video.duration), mark.start))
