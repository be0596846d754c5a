"""Where else a video's key-frames might be shown: among the videos before it, or earlier in itself.

Key-frames are compared by texture and meaning, as in tracing, and looked up by short binary codes.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.sift import SHAPE
from shotfind.engine.similar.shortlist import hamming, thinned
from shotfind.engine.similar.space import Floats, Space
from shotfind.engine.store.columns import BLANK, TIME
from shotfind.engine.store.snapshot import Rows, Snapshot

Codes = NDArray[np.uint8]

LIKELY = 0.33  # the cosine from which two key-frames are worth a look
STRIDE = 2  # key-frames of a scene that share a code
BITS = 512
NEIGHBOURS = 24
APART = 10  # seconds; a scene is compared with itself from this distance on
_CELL = 256  # codes in an average cell of the inverted file
_BLOCK, _CACHED_BLOCKS = 16, 512  # rows whose vectors are made together
_PIECE = 512  # probes that are handled at once


class Descriptors:
    """Unit vectors of texture and then meaning. Where the model has not run, texture is all."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._block = lru_cache(_CACHED_BLOCKS)(partial(_block, snapshot, Space(snapshot)))

    def of(self, rows: Rows) -> Floats:
        return np.array([self._block(row // _BLOCK)[row % _BLOCK] for row in rows.tolist()])

    def compared(self, rows: Rows, others: Rows) -> tuple[Floats, Floats]:
        """(rows, others) twice: the cosines, and the part of them that texture gives."""
        ours, theirs, words = self.of(rows), self.of(others), SHAPE[0]
        texture = ours[:, :words] @ theirs[:, :words].T
        return texture + ours[:, words:] @ theirs[:, words:].T, texture


class Seed(NamedTuple):
    row: int
    hits: Rows  # its neighbours in one video, nearest first


class Candidates:
    """Videos are looked up and then added, one by one. So a pair is met once, and no video crowds out the others."""

    def __init__(self, snapshot: Snapshot, descriptors: Descriptors) -> None:
        self._snapshot, self._descriptors = snapshot, descriptors
        rows = thinned(snapshot, STRIDE)
        self._probes: Rows = rows[~snapshot.take(BLANK, rows)]
        width = descriptors.of(snapshot.first_rows[:1]).shape[1]
        self._planes = np.random.default_rng(0).standard_normal((width, BITS), np.float32)
        # Evenly spread key-frames are the cells' centres. They follow the library's density with no training.
        centres = self.codes(np.append(snapshot.first_rows[0], self._probes[_CELL::_CELL]))
        self._cells = faiss.IndexBinaryFlat(BITS)
        self._cells.add(centres)
        self._index = faiss.IndexBinaryIVF(self._cells, BITS, len(centres))
        self._index.nprobe = max(32, round(3 * len(centres) ** 0.5))  # among more cells, a neighbour strays further

    def probes(self, video: int) -> Rows:
        """The video's key-frames that are looked up."""
        bounds = self._snapshot.first_rows[video], self._snapshot.end_rows[video]
        return self._probes[slice(*self._probes.searchsorted(bounds))]

    def codes(self, rows: Rows) -> Codes:
        """The side of each random plane that a vector is on, so bits differ as angles do (Charikar's SimHash)."""
        pieces = np.array_split(rows, len(rows) // _PIECE + 1)
        return np.vstack([np.packbits(self._descriptors.of(piece) @ self._planes > 0, axis=1) for piece in pieces])

    def add(self, rows: Rows, codes: Codes) -> None:
        self._index.add_with_ids(codes, rows)

    def elsewhere(self, probes: Rows, codes: Codes) -> list[Seed]:
        """A seed for each probe and each added video with a likely neighbour. The nearest come first."""
        distances, hits = self._index.search(codes, NEIGHBOURS)
        is_likely = (hits >= 0) & (distances <= _distance(LIKELY))
        seeds = []
        for number in np.flatnonzero(is_likely[:, 0]):
            near = hits[number, is_likely[number]]
            videos = self._snapshot.videos_at(near)
            seeds += [
                (distances[number, first], Seed(int(probes[number]), near[videos == video]))
                for video, first in zip(*np.unique(videos, return_index=True), strict=True)
            ]
        return [seed for _, seed in sorted(seeds, key=lambda pair: pair[0])]

    def earlier(self, probes: Rows, codes: Codes) -> list[Seed]:
        """The same, among the probes themselves."""
        return [seed for _, seed in sorted(self._earlier(probes, codes), key=lambda pair: pair[0])]

    def _earlier(self, probes: Rows, codes: Codes) -> Iterator[tuple[int, Seed]]:
        times, starts = self._snapshot.take(TIME, probes), self._snapshot.scene_starts
        in_scenes_before = probes.searchsorted(starts[self._snapshot.scenes_at(probes)])
        ends = np.maximum(in_scenes_before, times.searchsorted(times - APART, "right"))
        for first in range(0, len(probes), _PIECE):
            piece = slice(first, first + _PIECE)
            table = hamming(codes[piece], codes[: piece.stop])
            for probe, end, distances in zip(probes[piece].tolist(), ends[piece], table, strict=True):
                if len(near := np.flatnonzero(distances[:end] <= _distance(LIKELY))):
                    near = near[np.argsort(distances[near], kind="stable")[:NEIGHBOURS]]
                    yield distances[near[0]], Seed(probe, probes[near])


def _distance(cosine: float) -> float:
    return float(BITS * np.arccos(cosine) / np.pi)


def _block(snapshot: Snapshot, space: Space, number: int) -> Floats:
    vectors = space.vectors(snapshot.take, np.arange(number * _BLOCK, min((number + 1) * _BLOCK, snapshot.rows)))
    joined = np.hstack([vectors["texture"], vectors["embedding"]])
    faiss.normalize_L2(joined)
    return joined
