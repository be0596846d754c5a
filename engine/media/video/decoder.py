"""Decode a video from any time on, giving frames in the order shown, and noting damage."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import av
from av.container import InputContainer

from shotfind.engine.errors import GpuCannotDecode
from shotfind.engine.media.video.container import MAX_FRAME_PIXELS, check_memory
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.packets import Packets, Timed
from shotfind.engine.media.video.sampling import Plan, every_frame

MAX_PIXEL_ASPECT = 8
OVERLAP = 2.0  # seconds by which the clock may step back before that counts as damage


class Decoded(NamedTuple):
    time: float
    frame: av.VideoFrame
    pixel_aspect: float

    @property
    def size(self) -> tuple[float, float]:
        """The frame's width and height in square pixels."""
        return self.frame.width * self.pixel_aspect, self.frame.height


class Decoder:
    """One open file and its codec, on one thread."""

    def __init__(
        self, container: InputContainer, footage: Footage, plan: Plan = every_frame, on_gpu: bool = False
    ) -> None:
        self.packets = Packets(container, footage)
        self._plan = plan
        self._damage: str | None = None
        self._recent_times: deque[float] = deque()  # of the packets whose frames are still to come out
        self._last_good_end = 0.0
        self._is_failing = False  # whether the latest packet could not be decoded
        self._codec = codec = self.packets.stream.codec_context
        self._on_gpu = on_gpu
        if on_gpu and not codec.is_hwaccel:  # it may have only the codec of the file's cover art
            raise GpuCannotDecode(f"the GPU has no decoder for {codec.name}")
        codec.thread_count = 1
        codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        # The container's pixel aspect overrules the codec's, which in turn may change along with the size.
        stated = self.packets.stream.sample_aspect_ratio
        self._stated_aspect = stated if stated != codec.sample_aspect_ratio else None
        self._aspects: dict[tuple[int, int], float] = {}

    @property
    def damage(self) -> str | None:
        return self.packets.damage or self._damage

    @property
    def end(self) -> float:
        """How far the pictures read so far stay on show."""
        return self._last_good_end if self._is_failing else self.packets.end

    def frames(self, near: float, run_up: float = 0.0) -> Iterator[Decoded]:
        """Frames at rising times, from a codec key-frame near the time `near`."""
        clock = self.packets.clock
        last, expected, judged_from = -math.inf, 0.0, None
        for timed in chain(self._plan(self.packets, self.packets.from_time(near, run_up)), [None]):
            if self._on_gpu and self.packets.damage:
                raise GpuCannotDecode(self.packets.damage)
            if timed and judged_from is None:
                # Frames shown before the first one stored lack their references, which is no damage.
                judged_from = expected = timed.time
                self._recent_times.clear()
            for frame in self._decode(timed, judged_from):
                time = self._time_of(frame, otherwise=expected)
                if frame.is_corrupt or time < last - OVERLAP:
                    self._note_damage(time, judged_from)
                if time > last:
                    last, expected = time, time + clock.frame_duration
                    self._last_good_end = expected
                    yield Decoded(time, frame, self._pixel_aspect(frame))
            if timed is None:
                judged_from = None

    def _decode(self, timed: Timed | None, judged_from: float | None) -> list[av.VideoFrame]:
        """The frames that a packet brings out. None brings out all that remain, and resets the codec."""
        if timed:
            self._recent_times.append(timed.time)
        try:
            frames, failed = self._codec.decode(timed.packet if timed else None), False
        except av.FFmpegError:
            check_memory()
            frames, failed = [], True
        if timed is None:
            self._codec.flush_buffers()
            return frames
        while len(self._recent_times) > self._codec.reorder_depth + 1:
            self._recent_times.popleft()
        self._is_failing = failed
        if failed:
            self._note_damage(timed.time, judged_from)
        if timed.packet.is_keyframe:
            self._aspects[self._codec.width, self._codec.height] = float(self._codec.sample_aspect_ratio or 0)
        return frames

    def _time_of(self, frame: av.VideoFrame, otherwise: float) -> float:
        clock, stamp = self.packets.clock, frame.best_effort_timestamp
        if clock.knows_order:
            return otherwise if stamp is None else clock.time(stamp)
        # Frames come out in the order shown, a fixed number of packets late, so they take the times in turn.
        return self._recent_times.popleft() if self._recent_times else otherwise

    def _note_damage(self, time: float, judged_from: float | None) -> None:
        if judged_from is not None and time >= judged_from:
            self._damage = self._damage or f"damaged frames at {max(time, 0):.0f} s"
            self.packets.damaged_times.append(time)
            if self._on_gpu:
                raise GpuCannotDecode(self._damage)

    def _pixel_aspect(self, frame: av.VideoFrame) -> float:
        aspect = float(self._stated_aspect or self._aspects.get((frame.width, frame.height)) or 1)
        return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0
