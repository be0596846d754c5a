"""The pictures of two videos on one grid: without bars, at one size, and with a crop undone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.media.pictures.bars import find_bars
from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.similar.segments import geometry
from shotfind.engine.similar.segments.geometry import Picture, shapes
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.snapshot import Rows, Snapshot

Grey = NDArray[np.uint8]
Size = tuple[int, int]

GRID = 160, 90
COARSE = 32, 18  # bears half a second of motion
_CACHED = 256  # pictures


@dataclass(frozen=True)
class Framing:
    """How one side's pictures are brought onto the grid."""

    bars: Crop
    size: Size = GRID  # after the bars are cut
    transform: tuple[float, ...] = ()  # to this side's pixels from those of the other, which has `other_size`
    other_size: Size = GRID

    def apply(self, grey: Grey) -> Picture:
        picture = Picture(self.bars.apply(grey), self.size)
        if not self.transform:
            return picture
        return picture.warped(np.array(self.transform, np.float32).reshape(2, 3), self.other_size)

    def doubled(self, grey: Grey) -> Floats:
        picture = Picture(self.bars.apply(grey), self.size)
        if not self.transform:
            return picture.doubled()
        return picture.doubled_as(np.array(self.transform, np.float32).reshape(2, 3), self.other_size)[0]


class Overlay(NamedTuple):
    ours: Framing
    theirs: Framing

    def swapped(self) -> Overlay:
        return Overlay(self.theirs, self.ours)


class Thumbnails:
    def __init__(self, snapshot: Snapshot) -> None:
        self.grey = grey = lru_cache(_CACHED)(partial(_grey, snapshot))
        self._picture = lru_cache(_CACHED)(lambda row, framing: framing.apply(grey(row)))

    def pictures(self, rows: Rows | Sequence[int], framing: Framing) -> list[Picture]:
        return [self._picture(int(row), framing) for row in rows]

    def plain(self, rows: Rows, others: Rows) -> Overlay:
        """Each side's whole picture, between whatever bars those key-frames have."""
        sides = ((np.dstack([self.grey(row)] * 3) for row in side.tolist()) for side in (rows, others))
        return Overlay(*(Framing(find_bars(side)) for side in sides))


def registered(overlay: Overlay, ours: Grey, theirs: Grey) -> Iterator[Overlay]:
    """What two pictures suggest if ours was cut from theirs, and if theirs was cut from ours."""
    sides = [
        (framing, Picture(framing.bars.apply(grey))) for framing, grey in zip(overlay, (ours, theirs), strict=True)
    ]
    for order in (1, -1):
        (copy_framing, copy), (source_framing, source) = sides[::order]
        if (transform := geometry.register([copy], source)) is not None:
            whole = replace(
                source_framing, size=source.size, transform=tuple(transform.ravel().tolist()), other_size=copy.size
            )
            yield Overlay(*[Framing(copy_framing.bars, copy.size), whole][::order])


def resemblance(ours: Sequence[Picture], theirs: Sequence[Picture]) -> float:
    """Of each picture to its counterpart, on average."""
    return float(np.vdot(shapes(ours, COARSE), shapes(theirs, COARSE))) / len(ours)


def _grey(snapshot: Snapshot, row: int) -> Grey:
    return geometry.decode_grey(snapshot.thumbnail(row))
