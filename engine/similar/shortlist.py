"""The few thousand key-frames of a large library that are worth comparing in full (LxTube §IV.B).

The paper keeps one descriptor for each video, which would drown a short clip in a long video. Here every
scene, and every few seconds of a long one, has a code of one bit for each dimension of meaning and texture.
"""

from __future__ import annotations

import faiss
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.analyses.descriptors import SIFT
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_HIGH
from shotfind.engine.similar.space import Take
from shotfind.engine.store.snapshot import Rows, Snapshot

STRIDE = 4  # key-frames of a scene that share a code
PROBES = 8  # key-frames of the query that are looked up at once
NEAREST_VIDEOS = 3  # kept for each probe, however unlike the rest of the query they are
HITS = 12  # for each probe in its nearest video, where a still camera may make many moments look alike
MARGIN = 5  # key-frames kept on each side of a hit
_EMBEDDING_BYTES = 384
_TEXTURE_WORDS = 256
_PIECE = 1024  # rows coded at a time, which stay in the processor's cache


class Shortlist:
    def __init__(self, snapshot: Snapshot, sample: Rows) -> None:
        """Each bit says whether a dimension is above its median in the `sample` rows."""
        self._snapshot = snapshot
        self._medians = [np.median(plane, axis=0).astype(np.uint8) for plane in _planes(snapshot.take, sample)]
        self._rows = thinned(snapshot, STRIDE)
        self._bounds = np.append(np.searchsorted(self._rows, snapshot.first_rows), len(self._rows))  # of videos
        pieces = np.array_split(self._rows, len(self._rows) // _PIECE + 1)
        self._codes = np.concatenate([self._code(snapshot.take, rows) for rows in pieces])

    def rows(self, take: Take, frames: Rows, allowed: NDArray[np.bool_], count: int) -> Rows:
        """The stretches most like those query key-frames, in at least `count` of the allowed videos."""
        probes = frames[np.linspace(0, len(frames) - 1, min(PROBES, len(frames))).round().astype(int)]
        distances = hamming(self._code(take, probes), self._codes)
        nearest = np.minimum.reduceat(distances, self._bounds[:-1], axis=1)  # (probes, videos)
        candidates = np.flatnonzero(allowed)
        nearest = nearest[:, candidates]
        chosen = np.union1d(_least(nearest.sum(axis=0), count), _least(nearest, NEAREST_VIDEOS))
        stretches = [self._around_hits(video, distances, 1) for video in candidates[chosen]]
        for probe, video in enumerate(candidates[nearest.argmin(axis=1)]):
            stretches.append(self._around_hits(video, distances[probe], HITS))
        return np.unique(np.concatenate(stretches))

    def _around_hits(self, video: int, distances: NDArray[np.int32], count: int) -> Rows:
        first, end = self._bounds[video : video + 2]
        hits = self._rows[first + _least(distances[..., first:end], count)]
        rows = np.add.outer(hits, np.arange(-MARGIN, MARGIN + 1)).ravel()
        return np.asarray(rows.clip(self._snapshot.first_rows[video], self._snapshot.end_rows[video] - 1))

    def _code(self, take: Take, rows: Rows) -> NDArray[np.uint8]:
        bits = (plane > median for plane, median in zip(_planes(take, rows), self._medians, strict=True))
        return np.concatenate([np.packbits(plane, axis=1) for plane in bits], axis=1)


def thinned(snapshot: Snapshot, stride: int) -> Rows:
    """The first live row of every scene, and one in each `stride` after it."""
    starts = snapshot.scene_starts
    into_scene = np.arange(snapshot.rows) - np.repeat(starts[:-1], np.diff(starts))
    return np.flatnonzero(snapshot.live & (into_scene % stride == 0))


def _planes(take: Take, rows: Rows) -> list[NDArray[np.uint8]]:
    """The embedding is rotated, so any of its dimensions will do, and their high nibbles are enough."""
    nibbles = take(EMBEDDING_HIGH, rows)[:, :_EMBEDDING_BYTES]
    return [nibbles & 0x0F, nibbles & 0xF0, take(SIFT, rows)[:, :_TEXTURE_WORDS]]


def hamming(probes: NDArray[np.uint8], codes: NDArray[np.uint8]) -> NDArray[np.int32]:
    """(probes, codes)"""
    distances = np.empty((len(codes), len(probes)), np.int32)
    operands = faiss.swig_ptr(codes), faiss.swig_ptr(probes), len(codes), len(probes), codes.shape[1]
    faiss.hammings(*operands, faiss.swig_ptr(distances))  # type: ignore[attr-defined]
    return distances.T


def _least(values: NDArray[np.int32], count: int) -> Rows:
    """Where the `count` least values are along the last axis, in no order."""
    return np.argpartition(values, min(count, values.shape[-1]) - 1)[..., :count]
