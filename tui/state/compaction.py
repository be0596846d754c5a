"""Scene compaction (thesis §6.7.1): a scene is one whole frame, and slivers of its other key-frames."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shotfind.engine import IndexedVideo

MAX_SLIVERS = 5


def scene_bounds(video: IndexedVideo) -> list[int]:
    """Each scene's first key-frame, and then the number of key-frames."""
    return [0, *(np.flatnonzero(video.cuts[1:]) + 1).tolist(), len(video)]


class Piece(NamedTuple):
    """A whole frame, the middles of some key-frames side by side, or, with no key-frames, a gap."""

    frames: tuple[int, ...]
    width: int
    whole: bool = False


_GAP = Piece((), 1)


def evenly(frames: Sequence[int], count: int) -> tuple[int, ...]:
    count = min(count, len(frames))
    return tuple(frames[(2 * i + 1) * len(frames) // (2 * count)] for i in range(count))


def _slivers(frames: Sequence[int]) -> list[Piece]:
    """Their number grows as the root of the length, so long scenes look long and still fit."""
    sample = evenly(frames, min(math.isqrt(len(frames)), MAX_SLIVERS))
    return [Piece(sample, len(sample))] if sample else []


def _side(bounds: Sequence[int], shown: int, direction: int, room: int, frame_width: int) -> Iterator[Piece]:
    """What lies before (-1) or after (1) a key-frame, from the nearest outwards."""
    own = bisect_right(bounds, shown) - 1
    rest = range(bounds[own], shown) if direction < 0 else range(shown + 1, bounds[own + 1])
    scenes = range(own - 1, -1, -1) if direction < 0 else range(own + 1, len(bounds) - 1)
    if scenes or room <= frame_width:
        yield from _slivers(rest)
    else:  # no other scene needs the room, so this one unfolds
        for frame in evenly(rest, room // (frame_width + 1))[::direction]:
            yield from (_GAP, Piece((frame,), frame_width, whole=True))
    for scene in scenes:
        first, *others = range(bounds[scene], bounds[scene + 1])
        yield from (_GAP, *[Piece((first,), frame_width, whole=True), *_slivers(others)][::direction])


def _fill(pieces: Iterator[Piece], room: int) -> list[Piece]:
    """Exactly `room` cells. The piece at the rim is cut short."""
    kept = []
    for piece in pieces:
        if room <= 0:
            break
        width = min(piece.width, room)
        kept.append(Piece(piece.frames[:width], width, piece.whole and width == piece.width))
        room -= width
    return [*kept, Piece((), room)] if room > 0 else kept


def opened(pieces: Sequence[Piece], column: int, frame_width: int) -> list[Piece]:
    """With the key-frame in that column whole. It covers what lies further out, so nothing else moves."""
    frames = frames_by_column(pieces)
    if (frame := frames[column]) is None:
        return list(pieces)
    width = len(frames)
    left = min(max(column if 2 * column >= width else column + 1 - frame_width, 0), width - frame_width)
    after = _fill(reversed(pieces), width - left - frame_width)
    return [*_fill(iter(pieces), left), Piece((frame,), frame_width, whole=True), *reversed(after)]


def frames_by_column(pieces: Sequence[Piece]) -> list[int | None]:
    return [
        piece.frames[x * len(piece.frames) // piece.width] if piece.frames else None
        for piece in pieces
        for x in range(piece.width)
    ]


def compact(bounds: Sequence[int], shown: Sequence[int], width: int, frame_width: int) -> list[Piece]:
    """The key-frames `shown`, whole and in the middle of `width` cells, between the scenes around them.

    `bounds` holds each scene's first key-frame, and then the number of key-frames.
    """
    frame_width = min(frame_width, width // len(shown))
    room = width - frame_width * len(shown)
    left, right = room // 2, room - room // 2
    before = _fill(_side(bounds, shown[0], -1, left, frame_width), left)
    after = _fill(_side(bounds, shown[-1], 1, right, frame_width), right)
    return [*reversed(before), *(Piece((frame,), frame_width, whole=True) for frame in shown), *after]
