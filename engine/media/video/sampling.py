"""Which frames of a video become key-frames, and plans that spare the decoder the others.

A plan sits between the packets and the decoder. It drops packets or sets the codec's `skip_frame` for the
next one, and yields None where the decoder must start afresh.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a search reads the library's Sampling, and must not wait for FFmpeg to load
    from shotfind.engine.media.video.packets import Packets, Timed

Plan = Callable[["Packets", Iterator["Timed"]], Iterator["Timed | None"]]

CLIP_FRAMES = 10  # over one second
EPSILON = 1e-4  # seconds; keeps floating-point error from moving a frame into the interval before its own
REORDER_WINDOW = 20  # packets; H.264 and HEVC show a frame at most 16 frames from where it is stored
_DEBLOCKED_BELOW = 0.04  # bits a pixel, as in 720p at 0.9 Mbit/s: such blocks would show in a thumbnail
PROGRESSIVE = (0, 1)  # AVFieldOrder: unknown, progressive


@dataclass(frozen=True)
class Sampling:
    interval: float = 1.0  # seconds from one key-frame to the next
    codec_key_frames: bool = False  # take only the codec's own key-frames: quicker, and uneven
    motion: bool = True  # take a clip with each key-frame

    def slot(self, time: float) -> int:
        """The number of the interval that holds `time`."""
        return math.floor((time + EPSILON) / self.interval)

    def first_slot_from(self, time: float) -> int:
        """The number of the first interval that begins at or after `time`."""
        return math.ceil((time - EPSILON) / self.interval)


CLIP_SAMPLING = Sampling(interval=1 / CLIP_FRAMES)


def every_frame(source: Packets, packets: Iterator[Timed]) -> Iterator[Timed]:
    return packets


def sampled_frames(sampling: Sampling, source: Packets, packets: Iterator[Timed]) -> Iterator[Timed | None]:
    """Decode the frames that `sampling` takes, and those that they are predicted from."""
    codec = source.stream.codec_context
    if sampling.codec_key_frames:
        yield from _codec_key_frames(sampling, source, packets)
    elif codec.codec.intra_only and not codec.codec.lossless:  # some lossless codecs carry state regardless
        for before, timed, after in _with_neighbours(packets, window=1):
            in_clip = sampling.motion and _is_taken(CLIP_SAMPLING, before, timed.time, after)
            if in_clip or _is_taken(sampling, before, timed.time, after):
                yield timed
    elif _can_skip_unreferenced(source):
        for before, timed, after in _with_neighbours(packets, REORDER_WINDOW):
            in_clip = sampling.motion and after - before > 1.5 * CLIP_SAMPLING.interval
            needed = in_clip or _is_taken(sampling, before, timed.time, after)
            codec.skip_frame = "DEFAULT" if needed else "NONREF"
            yield timed
    else:
        yield from packets


def frames_from(start: float, source: Packets, packets: Iterator[Timed]) -> Iterator[Timed]:
    """Decode every frame from the one on show at `start`, and those that they are predicted from."""
    can_skip = _can_skip_unreferenced(source)
    for _, timed, after in _with_neighbours(packets, REORDER_WINDOW):
        if can_skip:
            source.stream.codec_context.skip_frame = "DEFAULT" if after > start else "NONREF"
        yield timed


def without_deblocking(plan: Plan, source: Packets, packets: Iterator[Timed]) -> Iterator[Timed | None]:
    """`plan` in four fifths of the time. The error grows until a codec key-frame, but scaling down hides most."""
    codec = source.stream.codec_context
    if codec.name in ("h264", "hevc") and source.bits_a_pixel > _DEBLOCKED_BELOW:
        codec.options = codec.options | {"skip_loop_filter": "all"}
    return plan(source, packets)


def _can_skip_unreferenced(source: Packets) -> bool:
    """Interlaced video may store a frame as two packets, which must be decoded together."""
    codec = source.stream.codec_context
    return codec.name in ("h264", "hevc") and source.clock.knows_order and codec.field_order in PROGRESSIVE


def _is_taken(sampling: Sampling, before: float, time: float, after: float) -> bool:
    """Whether a frame is the first of its interval, or stays on show through the next."""
    if math.isinf(before) or math.isinf(after):
        return True
    slot = sampling.slot(time)
    return sampling.slot(before) < slot or sampling.slot(after) > slot + 1


def _with_neighbours(packets: Iterator[Timed], window: int) -> Iterator[tuple[float, Timed, float]]:
    """Each packet between the times of the frames that are shown just before and after it."""
    waiting: deque[Timed] = deque()
    times = [-math.inf, math.inf]

    def first_waiting() -> tuple[float, Timed, float]:
        timed = waiting.popleft()
        return times[bisect_left(times, timed.time) - 1], timed, times[bisect_right(times, timed.time)]

    for timed in packets:
        waiting.append(timed)
        if not timed.packet.is_discard:  # an edit list hides it
            insort(times, timed.time)
        if len(times) > 4 * window + 2:
            del times[1]
        if len(waiting) > window:
            yield first_waiting()
    while waiting:
        yield first_waiting()


def _codec_key_frames(sampling: Sampling, source: Packets, packets: Iterator[Timed]) -> Iterator[Timed | None]:
    """The first codec key-frame of each interval, and the second after it if that is wanted for a clip."""
    slot, clip_end, skipping = -math.inf, -math.inf, False
    for timed in packets:
        packet = timed.packet
        if packet.is_keyframe and sampling.slot(timed.time) > slot:
            slot = sampling.slot(timed.time)
            clip_end = timed.time + 1 if sampling.motion else -math.inf
            skipping = False
            yield timed
        elif skipping:
            continue
        elif (timed.time if packet.dts is None else source.clock.time(packet.dts)) < clip_end:
            yield timed
        else:
            skipping = True
            yield None
