"""Look for jumps in the clock of a broadcast stream, without reading all of it."""

from collections.abc import Callable
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from av.container import InputContainer
from av.video.stream import VideoStream

from shotfind.engine.media.video.clock import MAX_BROADCAST_GAP
from shotfind.engine.media.video.container import clock_origin, passing_over_damage

SAMPLES = 32
NARROWEST = 1024  # bytes
MAX_STEP_BACK = 1.0  # seconds; after a seek, FFmpeg may guess the first timestamps


class _Point(NamedTuple):
    byte: int
    time: float


def runs_steadily(container: InputContainer, stream: VideoStream, duration: float) -> bool:
    """Judged at evenly spaced bytes, and then closely where the least and the most time passes between two."""

    def point_at(byte: int) -> _Point | None:
        container.seek(byte, unsupported_byte_offset=True)
        stamps = (packet.dts for packet in islice(container.demux(stream), 64) if packet.dts is not None)
        times = (float(stamp * (stream.time_base or 1)) - clock_origin(container) for stamp in stamps)
        return next((_Point(byte, time) for time in times), None)

    size = container.size or 0
    with passing_over_damage():
        points = [
            *filter(None, (point_at(size * sample // SAMPLES) for sample in range(SAMPLES))),
            _Point(size, duration),
        ]
        steps = list(map(_seconds, stretches := list(pairwise(points))))
        if not steps or min(steps) < 0 or max(steps) >= MAX_BROADCAST_GAP + 3 * median(steps):
            return False
        least, most = (_step_within(pick(stretches, key=_seconds), pick, point_at) for pick in (min, max))
        return least > -MAX_STEP_BACK and most < MAX_BROADCAST_GAP
    return False


def _step_within(
    stretch: tuple[_Point, _Point], pick: Callable[..., tuple[_Point, _Point]], point_at: Callable[[int], _Point | None]
) -> float:
    """Halves the stretch again and again. A jump makes its half the shorter or the longer one, which `pick` follows."""
    while stretch[1].byte - stretch[0].byte > NARROWEST:
        if not (middle := point_at((stretch[0].byte + stretch[1].byte) // 2)):
            return 0  # beyond the last picture
        stretch = pick((stretch[0], middle), (middle, stretch[1]), key=_seconds)
    return _seconds(stretch)


def _seconds(stretch: tuple[_Point, _Point]) -> float:
    return stretch[1].time - stretch[0].time
