"""Sample a video: one picture for each interval, with a tiny clip of the second that follows."""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.media.pictures.framing import Pixels
from shotfind.engine.media.video.decoder import Decoded
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.playback import Playback
from shotfind.engine.media.video.renderer import Renderer
from shotfind.engine.media.video.sampling import CLIP_FRAMES, EPSILON, Plan, Sampling, sampled_frames

TAIL = 0.2  # seconds; sound often outlasts the pictures by a little, which earns no key-frame


@dataclass(frozen=True)
class KeyFrame:
    time: float
    picture: Pixels  # a picture that stays on show is the same array in each of its key-frames
    clip: NDArray[np.uint8] | None  # grey (10, 40, 40), evenly over the second from `time`
    shot: tuple[float, float] = (0, 0)  # its start and end, where shots were detected
    is_poster: bool = False  # it stands for that shot


class KeyFrames:
    """The key-frames of the intervals that begin in [start, end).

    Each is the first frame of its interval, at that frame's own time. An interval in which no frame comes
    repeats the picture on show, at the interval's start. So adjoining spans add up to the whole video.

    `on_frame` gets the time and a small picture of each frame that is decoded, from `margin` seconds before to as many
    after. By default the decoder skips what it can; another `plan` may have it decode more.

    With a `gpu`, whatever would count as damage raises GpuCannotDecode, and nothing is decoded on the CPU.
    """

    def __init__(
        self,
        footage: Footage,
        sampling: Sampling,
        start: float = 0.0,
        end: float = math.inf,
        gpu: int | None = None,
        on_frame: Callable[[float, NDArray[np.uint8]], None] | None = None,
        margin: float = 0.0,
        plan: Plan | None = None,
    ) -> None:
        self.damage: str | None = None
        self.decoded_until = 0.0
        self._sampling, self._end, self._on_frame, self._margin = sampling, end, on_frame, margin
        self._first_slot = sampling.first_slot_from(start)
        self._end_slot = sampling.first_slot_from(end) if end < math.inf else sys.maxsize
        plan = plan or partial(sampled_frames, sampling)
        self._playback = Playback(footage, max(start - margin, 0), plan, gpu)
        self._renderer = Renderer(footage.orientation, footage.crop)

    def __iter__(self) -> Iterator[KeyFrame]:
        slot = self._first_slot
        clips = _Clips(CLIP_FRAMES if self._sampling.motion else 0)
        with closing(self._playback.showings()) as showings:
            for decoded, replaced in showings:
                until = math.inf if replaced is None else replaced
                small = _Once(partial(self._renderer.small_picture, decoded))
                grey = _Once(partial(self._clip_frame, small))
                picture = _Once(partial(self._renderer.key_frame, decoded))
                if self._on_frame:
                    self._on_frame(decoded.time, small())
                for taken, time in self._slots(decoded, replaced, slot):
                    slot = taken + 1
                    clips.begin(time, picture())
                    yield from clips.fill(grey, until)
                yield from clips.fill(grey, until)
                self.decoded_until = min(self._end, self._playback.end if replaced is None else replaced)
                if (
                    replaced is not None
                    and self._sampling.slot(replaced - self._margin) >= self._end_slot
                    and not clips
                ):
                    break
        self.damage = self._playback.damage

    def _clip_frame(self, small: Callable[[], NDArray[np.uint8]]) -> NDArray[np.uint8]:
        return self._renderer.clip_frame(small())

    def _slots(self, decoded: Decoded, replaced: float | None, first: int) -> Iterator[tuple[int, float]]:
        """The intervals from `first` on that take this frame, each with its key-frame's time."""
        sampling = self._sampling
        own = sampling.slot(decoded.time)
        if first <= own < self._end_slot and self._may_take(decoded, first):
            yield own, max(decoded.time, 0.0)
        if sampling.codec_key_frames:
            return
        if replaced is None:
            stop = sampling.first_slot_from(self._playback.end - min(TAIL, sampling.interval / 2))
        else:
            stop = sampling.slot(replaced)
        for slot in range(max(first, own + 1), min(stop, self._end_slot)):
            yield slot, slot * sampling.interval

    def _may_take(self, decoded: Decoded, first: int) -> bool:
        # An edit list may hide the codec key-frame that a video starts from.
        return not self._sampling.codec_key_frames or decoded.frame.key_frame or first == 0


class _Once:
    """Renders a frame when first asked to, since most frames never are."""

    def __init__(self, render: Callable[[], NDArray[np.uint8]]) -> None:
        self._render = render
        self._result: NDArray[np.uint8] | None = None

    def __call__(self) -> NDArray[np.uint8]:
        if self._result is None:
            self._result = self._render()
        return self._result


class _Clips:
    """Key-frames that wait for the rest of their clips."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._waiting: deque[tuple[float, Pixels, list[NDArray[np.uint8]]]] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def begin(self, time: float, picture: Pixels) -> None:
        self._waiting.append((time, picture, []))

    def fill(self, grey: _Once, until: float) -> Iterator[KeyFrame]:
        """Give a frame to every moment before `until` that lacks one, and yield what that completes."""
        for time, _, clip in self._waiting:
            while len(clip) < self._length and time + len(clip) / CLIP_FRAMES < until - EPSILON:
                clip.append(grey())
        while self._waiting and len(self._waiting[0][2]) == self._length:
            time, picture, clip = self._waiting.popleft()
            yield KeyFrame(time, picture, np.stack(clip) if clip else None)
