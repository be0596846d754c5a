"""A video's frames by time, for playing and stepping."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from shotfind.engine import IndexedVideo, Pixels, ShotfindError

SLACK = 0.002  # seconds; a time this close to a frame's is that frame's
_READ_ON = 1.5  # seconds; a frame that lies further ahead is sought
_RUN_UP = 0.5  # seconds; decoded before an earlier frame, for the steps back that tend to follow
_KEPT = 32  # frames
_SIDES = (160, 1280)  # pixels; larger frames take too long to send


class Still(NamedTuple):
    time: float
    until: float  # infinite for the last frame
    picture: Pixels


class Reel:
    """For one thread. Where the file cannot be read, its thumbnails stand in."""

    def __init__(self, video: IndexedVideo, max_side: int) -> None:
        self.video, self._max_side = video, min(max(max_side, _SIDES[0]), _SIDES[1])
        self.from_thumbnails = False
        self._frames: Iterator[tuple[float, Pixels]] = iter(())
        self._recent: deque[tuple[float, Pixels]] = deque(maxlen=_KEPT)

    def has_at_hand(self, time: float) -> bool:
        return bool(self._recent) and self._recent[0][0] - SLACK <= time <= self._recent[-1][0] + _READ_ON

    def at(self, time: float, frames_on: int = 0) -> Still:
        """The frame on show at `time`, or the one that many frames later or earlier."""
        still = self._at(max(time, 0))
        for _ in range(abs(frames_on)):
            still = self.before(still.time) if frames_on < 0 else self._at(min(still.until, self.video.duration))
        return still

    def before(self, time: float) -> Still:
        """The last frame of a clip that ends at `time`."""
        return self._at(max(time - 2 * SLACK, 0))

    def close(self) -> None:
        self._frames = iter(())  # the file closes as soon as no thread is reading from it

    def _at(self, time: float) -> Still:
        recent = self._recent
        if not self.has_at_hand(time):
            self._frames = self._read(max(time - _RUN_UP, 0) if recent and time < recent[0][0] else time)
            recent.clear()
        while (len(recent) < 2 or recent[-1][0] <= time + SLACK) and (frame := next(self._frames, None)):
            recent.append(frame)
        place = max(sum(start <= time + SLACK for start, _ in recent) - 1, 0)
        return Still(recent[place][0], recent[place + 1][0] if place + 1 < len(recent) else math.inf, recent[place][1])

    def _read(self, start: float) -> Iterator[tuple[float, Pixels]]:
        self.from_thumbnails = True
        with suppress(ShotfindError):
            for frame in self.video.frames(start, self._max_side):
                self.from_thumbnails = False
                yield frame
        if self.from_thumbnails:
            first = max(int(np.searchsorted(self.video.times, start + SLACK, "right")) - 1, 0)
            for index in range(first, len(self.video)):
                yield float(self.video.times[index]), self.video.thumbnail(index)
