"""A video's clock, and the frames that fall due. One is chosen only after the last was sent, so no queue builds up."""

import math
from collections.abc import Callable
from functools import partial
from time import monotonic, sleep
from typing import NamedTuple

from shotfind.engine import FRAME_TOLERANCE, Pixels
from shotfind.tui.state.jobs import JobThread, MainLoop, Signal
from shotfind.tui.state.playing.frames import FrameReader, Still

SLOWEST, FASTEST = 1 / 8, 64
_DECODED_SPEEDS = -1, 2  # beyond these, decoding could not keep up, and the key-frames' thumbnails are shown
_LONGEST_WAIT = 0.05  # seconds; a key that comes meanwhile waits for the thread
_SHORTEST_FRAME = 1 / 30  # seconds


class Position(NamedTuple):
    """The frame that the keys have asked for."""

    time: float
    frames_on: int = 0
    still: Still | None = None  # that frame, if it has been decoded


class Playback:
    def __init__(
        self, loop: MainLoop, reader: FrameReader, wait_for_room: Callable[[], None], paint: Callable[[Pixels], None]
    ) -> None:
        """`wait_for_room` and `paint` are called in the playing thread, before and after a frame is decoded."""
        self.reader, self._wait_for_room, self._paint = reader, wait_for_room, paint
        self._thread = JobThread(loop, "player")
        self.shown, self.ended, self.failed = Signal[[Still]](), Signal[[]](), Signal[[str]]()
        self.position = Position(0.0)
        self.playing, self.at_end, self.speed = False, False, 1.0
        self.duration = math.inf  # until the video is open
        self.limits = 0.0, math.inf  # it never leaves these
        self.stop = math.inf  # playing ends here, if it starts earlier
        self._clock = 0.0, 0.0  # a reading of the clock, and the video's time then

    @property
    def time(self) -> float:
        return self.position.time

    @property
    def last(self) -> float:
        """The latest time that it may show."""
        return max(self.limits[0], min(self.limits[1] - 2 * FRAME_TOLERANCE, self.duration))

    def prepare(self, time: float) -> None:
        """Open the file and seek, so that a later `play` starts at once."""
        self._thread.submit("frame", partial(self.reader.at, time), failed=lambda _: None)

    def close(self) -> None:
        self._thread.submit("frame", self.reader.close)
        self._thread.close(finish=True)

    def seek(self, time: float, frames_on: int = 0) -> None:
        self.position, self.at_end = Position(min(max(time, self.limits[0]), self.last), frames_on), False
        self._fetch(partial(self._sought, self.time, frames_on))

    def play(self, speed: float = 1, start: float | None = None, stop: float = math.inf) -> None:
        """Backwards at a negative speed."""
        self.playing, self.speed, self.stop = True, math.copysign(min(max(abs(speed), SLOWEST), FASTEST), speed), stop
        self.seek(*(self.position[:2] if start is None else (start, 0)))

    def step(self, frames: int) -> None:
        """It pauses. With no frames, that is all."""
        self.playing, self.speed = False, 1
        self.seek(self.time, self.position.frames_on + frames)

    def play_on(self, shown: Still) -> None:
        """Call this once a frame has been sent."""
        if self.playing and self._thread.idle:
            self._fetch(partial(self._due, shown))

    @property
    def _skims(self) -> bool:
        return not _DECODED_SPEEDS[0] <= self.speed <= _DECODED_SPEEDS[1]

    @property
    def _now(self) -> float:
        reading, time = self._clock
        return time + (monotonic() - reading) * self.speed

    @property
    def _goal(self) -> float:
        """Where playing ends."""
        if self.speed < 0:
            return self.limits[0]
        stop = self.stop - 2 * FRAME_TOLERANCE
        return min(stop, self.last) if self._clock[1] <= stop else self.last

    def _fetch(self, choose: Callable[[], Still]) -> None:
        def paint() -> Still:
            self.duration = self.reader.video.duration
            still = choose()
            self._paint(still.picture)
            return still

        self._thread.submit("frame", paint, self._show, self.failed.emit)

    def _sought(self, time: float, frames_on: int = 0) -> Still:
        self._wait_for_room()
        still = self.reader.thumbnail_at(time) if self._skims else self.reader.at(time, frames_on)
        if still.until <= self.limits[0] + FRAME_TOLERANCE or still.time > self.last + FRAME_TOLERANCE:
            still = self.reader.at(self.limits[0] if frames_on < 0 else self.last)
        self._clock = monotonic(), still.time if frames_on else time
        return still

    def _due(self, shown: Still) -> Still:
        """Waits for room on the link, and gives the frame that is due by then. Those in between are dropped."""
        speed = self.speed
        soonest = shown.time + _SHORTEST_FRAME * speed
        next_frame = max(shown.until, soonest) if speed > 0 else soonest
        sleep(min(max((next_frame - self._now) / speed, 0), _LONGEST_WAIT))
        self._wait_for_room()
        now = (min if speed > 0 else max)(self._now, self._goal)
        if self._skims:
            return shown if shown.time <= now < shown.until else self.reader.thumbnail_at(now)
        return self.reader.at(now) if speed < 0 or self.reader.is_near(now) else self._sought(now)

    def _show(self, still: Still) -> None:
        self.position = Position(max(still.time, self.limits[0]), 0, None if self._skims else still)
        goal = self._goal
        self.at_end = self.speed > 0 and still.until > goal
        has_ended = self.playing and (self.at_end or self.speed < 0) and (self._now - goal) * self.speed >= 0
        self.playing &= not has_ended
        self.shown.emit(still)
        if has_ended and self.speed < 0:
            self.position = Position(goal)
            self.step(0)
        elif has_ended:
            self.ended.emit()
