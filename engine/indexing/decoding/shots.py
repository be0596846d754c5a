"""A video's key-frames, shot by shot: none in a transition, and in every shot one that stands for it, its poster."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.shots.transitions import CONTEXT, Transition, transitions
from shotfind.engine.descriptors.shots.typical_frame import typical_frame
from shotfind.engine.indexing.decoding.chunks import CHUNK_ROWS
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.key_frames import KeyFrame, KeyFrames
from shotfind.engine.media.video.playback import FrameReader
from shotfind.engine.media.video.renderer import Renderer
from shotfind.engine.media.video.sampling import EPSILON, Sampling, every_frame, sampled_frames, without_deblocking

LARGE_FRAME = 600_000  # pixels; 720p is large, and PAL is not
_COMPILING_SECONDS = 300  # the detector's kernels, on their first use and a busy machine
_AROUND = 0.3  # seconds on either side of a transition
_WINDOW_SECONDS = 120  # judged at once, which bounds the memory that a long span takes
_EDGE_SECONDS = 0.25  # a poster keeps this far from its shot's ends, or a quarter of a shorter shot


class _Shot(NamedTuple):
    frames: range  # of the window
    start: float  # infinite if it lies beyond the window's context, or is the video's own start or end
    end: float


class ShotKeyFrames:
    """Like `KeyFrames`, with their shots. A shot without a good regular key-frame gets an extra one.

    Small frames are all decoded. Of large ones, the decoder first skips those that no other frame depends on, which
    saves a third of its time. It goes back for them where a transition seems to be. It also leaves out deblocking.
    """

    def __init__(self, footage: Footage, sampling: Sampling, start: float, end: float, gpu: int | None) -> None:
        self._skips = footage.seekable and footage.width * footage.height > LARGE_FRAME
        quick = partial(without_deblocking, partial(sampled_frames, replace(sampling, motion=True)))
        plan = quick if self._skips else every_frame
        self._regular = KeyFrames(footage, sampling, start, end, gpu, self._see, CONTEXT, plan)
        self._start, self._end, self._frame_seconds = start, end, 1 / float(footage.frame_rate)
        self._reader = FrameReader(footage, gpu, deblocks=not self._skips)
        self._renderer = Renderer(footage.orientation, footage.crop)
        self._window = max(min(_WINDOW_SECONDS, CHUNK_ROWS * sampling.interval), 2 * CONTEXT)
        self._small: dict[float, NDArray[np.uint8]] = {}  # by time

    @property
    def damage(self) -> str | None:
        return self._regular.damage

    @property
    def decoded_until(self) -> float:
        return self._regular.decoded_until

    def __iter__(self) -> Iterator[KeyFrame]:
        start, waiting = self._start, list[KeyFrame]()
        with closing(self._reader):
            for key_frame in self._regular:
                waiting.append(key_frame)
                while key_frame.time > (end := start + self._window) + 2 * CONTEXT:
                    yield from self._in_shots([one for one in waiting if one.time < end - EPSILON], start, end)
                    start, waiting = end, [one for one in waiting if one.time >= end - EPSILON]
                    times = sorted(self._small)
                    for time in times[: max(bisect_right(times, start - CONTEXT) - 1, 0)]:
                        del self._small[time]
            if self._small:
                yield from self._in_shots(waiting, start, self._end)

    def _see(self, time: float, small: NDArray[np.uint8]) -> None:
        self._small[max(time, 0.0)] = small
        if len(self._small) % 100 == 0:
            current_worker.get().heartbeat()

    def _judged(self) -> tuple[NDArray[np.float64], NDArray[np.uint8], list[Transition]]:
        """The times and small pictures that are held, and the transitions among them."""
        current_worker.get().heartbeat(_COMPILING_SECONDS)
        times = sorted(self._small)
        frames = np.array(times), np.stack([self._small[time] for time in times])
        return *frames, transitions(*frames)

    def _look_closely(self, start: float, end: float) -> None:
        """Decode the frames that were skipped in and around each transition of the window."""
        times, _, found = self._judged()
        reached = -math.inf
        for transition in found:
            around = times[max(transition.before, 0) : transition.after + 1]
            is_exact = transition.kind == "cut" and np.ptp(around) < 1.5 * self._frame_seconds
            if not is_exact and around[-1] > start - _AROUND and around[0] < end + _AROUND:
                for decoded in self._reader.between(max(around[0] - _AROUND, reached, 0), around[-1] + _AROUND):
                    self._see(decoded.time, self._renderer.small_picture(decoded))
                    reached = decoded.time + self._frame_seconds

    def _in_shots(self, regular: list[KeyFrame], start: float, end: float) -> Iterator[KeyFrame]:
        """The key-frames of the window from `start` to `end`."""
        if self._skips:
            self._look_closely(start, end)
        times, small, found = self._judged()
        shown = np.maximum(times.searchsorted([one.time + EPSILON for one in regular], "right") - 1, 0)
        in_window = (times >= start - EPSILON) & (times < end - EPSILON)
        for shot in _shots(times, found):
            first, stop = shot.frames.start, shot.frames.stop
            inside = {one.time: one for one, frame in zip(regular, shown, strict=True) if first <= frame < stop}
            visible = times[first], min(shot.end, max(self._regular.decoded_until, times[-1]))
            poster = _poster(times[first:stop], small[first:stop], visible, list(inside), in_window[first:stop])
            if poster is not None and poster not in inside:
                nearest = min(regular, key=lambda one: abs(one.time - poster), default=None)
                (decoded,) = self._reader.between(poster, poster)
                inside[poster] = KeyFrame(poster, self._renderer.key_frame(decoded), nearest.clip if nearest else None)
            for time in sorted(inside):
                yield replace(inside[time], shot=(shot.start, shot.end), is_poster=time == poster)


def _shots(times: NDArray[np.float64], found: list[Transition]) -> list[_Shot]:
    firsts, stops = [0, *(one.after for one in found)], [*(one.before + 1 for one in found), len(times)]
    return [
        _Shot(range(first, stop), times[first] if first else -math.inf, times[stop] if stop < len(times) else math.inf)
        for first, stop in zip(firsts, stops, strict=True)
        if first < stop
    ]


def _poster(
    times: NDArray[np.float64],
    small: NDArray[np.uint8],
    visible: tuple[float, float],
    regular: list[float],
    in_window: NDArray[np.bool_],
) -> float | None:
    """The time of a shot's poster: a regular key-frame's if one will do. None if another window has it."""
    start, end = visible
    edge = min(_EDGE_SECONDS, (end - start) / 4)
    frames = times[in_window].tolist()
    middle = [float(times[len(times) // 2])] * bool(in_window[len(times) // 2])
    for offered in (regular, frames):
        if clear := [time for time in offered if start + edge <= time <= end - edge]:
            numbers = times.searchsorted(np.add(clear, EPSILON), "right") - 1
            best = np.flatnonzero(numbers == typical_frame(times, small, np.unique(numbers).tolist()))
            return float(clear[best[len(best) // 2]])  # a picture that stays on show has several key-frames
    return next(iter(middle), None)
