"""Scene compaction (thesis §6.7.1): a scene is one whole frame, and slivers of its other key-frames."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

MAX_SLIVERS = 5


class Piece(NamedTuple):
    """A whole frame, a run of slivers one cell wide, or, with no key-frames, a gap."""

    frames: tuple[int, ...]
    width: int
    whole: bool = False


def _slivers(first: int, stop: int) -> list[Piece]:
    """Their number grows as the root of the length, so long scenes look long and still fit."""
    length = stop - first
    count = min(math.isqrt(length), MAX_SLIVERS)
    frames = tuple(first + (2 * i + 1) * length // (2 * count) for i in range(count))
    return [Piece(frames, count)] if count else []


def _side(bounds: Sequence[int], scenes: range, frame_width: int) -> Iterator[Piece]:
    """Neighbouring scenes, from the nearest outwards."""
    for scene in scenes:
        first, stop = bounds[scene], bounds[scene + 1]
        yield Piece((), 1)
        yield from [Piece((first,), frame_width, whole=True), *_slivers(first + 1, stop)][:: scenes.step]


def _fill(pieces: Iterator[Piece], room: int) -> list[Piece]:
    """Exactly `room` cells. The piece at the rim is cut short."""
    kept = []
    for piece in pieces:
        if room <= 0:
            break
        width = min(piece.width, room)
        kept.append(Piece(piece.frames[:width], width, piece.whole))
        room -= width
    return [*kept, Piece((), room)] if room > 0 else kept


def compact(bounds: Sequence[int], shown: Sequence[int], width: int, frame_width: int) -> list[Piece]:
    """The key-frames `shown`, whole and in the middle of `width` cells, between the scenes around them.

    `bounds` holds each scene's first key-frame, and then the number of key-frames.
    """
    frame_width = min(frame_width, width // len(shown))
    room = width - frame_width * len(shown)
    first, last = bisect_right(bounds, shown[0]) - 1, bisect_right(bounds, shown[-1]) - 1
    before = chain(_slivers(bounds[first], shown[0]), _side(bounds, range(first - 1, -1, -1), frame_width))
    later = range(last + 1, len(bounds) - 1)
    after = chain(_slivers(shown[-1] + 1, bounds[last + 1]), _side(bounds, later, frame_width))
    middle = [Piece((frame,), frame_width, whole=True) for frame in shown]
    return [*_fill(before, room // 2)[::-1], *middle, *_fill(after, room - room // 2)]
