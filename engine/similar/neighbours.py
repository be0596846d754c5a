"""The library's nearest key-frames to each of the query's (LxTube §III.A, eq. 1 and 2)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import faiss
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.similar.concepts import as_concepts
from shotfind.engine.similar.options import Semantic, Weights
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.similar.shortlist import PROBES, Shortlist
from shotfind.engine.similar.space import Floats, Space, Take, Vectors, cosines
from shotfind.engine.store.columns import BLANK
from shotfind.engine.store.snapshot import Rows, Snapshot

SIGMA = 0.4  # of eq. 1, for the distance 1 − cosine; the descriptors are standardised, so they share it
EXACT_ROWS = 4096  # up to here, the query is compared with every key-frame
PAIRED_VIDEOS = 64  # for each query key-frame, so that one long still scene cannot take all its neighbours
SHORTLISTED_VIDEOS = 32
_BATCH = 32  # query key-frames that share a shortlist


def similarities(cosines: Floats) -> Floats:
    """Eq. 1."""
    return np.asarray(np.exp(-np.maximum(1 - cosines, 0) / SIGMA))


def weighted(cosines: Floats, weights: Weights) -> Floats:
    """A term of eq. 2, from the four descriptors' cosines along the first axis."""
    return np.asarray(np.tensordot(np.array(weights.shares, np.float32), similarities(cosines), 1))


@dataclass(frozen=True)
class Pairs:
    """The nodes of LxTube's graph: each joins a key-frame of the query to one of its neighbours."""

    frames: Rows  # of the query
    rows: Rows  # of the library
    videos: Rows
    cosines: Floats  # (4, pairs): colour, texture, semantic and motion

    def __getitem__(self, which: Rows | NDArray[np.bool_] | slice) -> Pairs:
        return Pairs(self.frames[which], self.rows[which], self.videos[which], self.cosines[:, which])

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Criteria:
    """What counts as a neighbour."""

    allowed: NDArray[np.bool_]  # of videos
    weights: Weights
    semantic: Semantic
    neighbours: int  # the nearest key-frames, wherever they are
    videos: int  # the caller means to show this many


class Neighbours:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._space = Space(snapshot)
        self._model = Recipe.from_json(snapshot.recipe).model

    def pairs(self, query: QueryVideo, frames: Rows, criteria: Criteria) -> Pairs:
        """Each key-frame's nearest neighbours, and its best in each of the nearest videos. None is blank."""
        parts = [(frames[:0], frames[:0], np.empty((4, 0), np.float32))]
        for batch, rows, vectors in self._candidates(query, frames, criteria):
            table = cosines(self._vectors(query.take, batch, criteria), vectors, criteria.semantic)
            near = _nearest(weighted(table, criteria.weights), self._snapshot.videos_at(rows), criteria)
            queried, found = np.nonzero(near)
            parts.append((batch[queried], rows[found], table[:, queried, found]))
        paired_frames, paired_rows, paired_cosines = map(np.hstack, zip(*parts, strict=True))
        return Pairs(paired_frames, paired_rows, self._snapshot.videos_at(paired_rows), paired_cosines)

    def _candidates(self, query: QueryVideo, frames: Rows, criteria: Criteria) -> Iterator[tuple[Rows, Rows, Vectors]]:
        """Batches of query key-frames, each with the rows to compare it with and their vectors."""
        snapshot = self._snapshot
        exact = (snapshot.end_rows - snapshot.first_rows)[criteria.allowed].sum() <= EXACT_ROWS
        shared = self._visible(np.flatnonzero(snapshot.rows_of(criteria.allowed)), criteria) if exact else None
        count = max(SHORTLISTED_VIDEOS, criteria.videos)
        spacing = (frames[-1] - frames[0]) // len(frames) + 1 if len(frames) else 1
        size = max(PROBES, _BATCH // spacing)  # of a thinned query, key-frames lie too far apart to share a probe
        for first in range(0, len(frames), size):
            batch = frames[first : first + size]
            rows, vectors = shared or self._visible(
                self._shortlist.rows(query.take, batch, criteria.allowed, count), criteria
            )
            if len(rows):
                yield batch, rows, vectors

    def _visible(self, rows: Rows, criteria: Criteria) -> tuple[Rows, Vectors]:
        rows = rows[~self._snapshot.take(BLANK, rows)]
        return rows, self._vectors(self._snapshot.take, rows, criteria)

    def _vectors(self, take: Take, rows: Rows, criteria: Criteria) -> Vectors:
        vectors = self._space.vectors(take, rows)
        if criteria.semantic == "concepts":
            vectors["embedding"] = as_concepts(self._model, vectors["embedding"])
        return vectors

    @cached_property
    def _shortlist(self) -> Shortlist:
        return Shortlist(self._snapshot, self._space.sample)


def _nearest(scores: Floats, videos: Rows, criteria: Criteria) -> NDArray[np.bool_]:
    """A mask over the (query key-frames, rows) scores. The rows of a video are together."""
    near = np.zeros(scores.shape, bool)
    np.put_along_axis(near, faiss.kmax(scores, min(criteria.neighbours, len(videos)))[1], True, axis=1)
    _, firsts, counts = np.unique(videos, return_index=True, return_counts=True)
    best = np.maximum.reduceat(scores, firsts, axis=1)
    least = faiss.kmax(best, min(max(PAIRED_VIDEOS, criteria.videos), len(firsts)))[0][:, -1:]
    return np.asarray(near | (scores >= np.repeat(np.maximum(best, least), counts, axis=1)))
