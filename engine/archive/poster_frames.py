"""Chooses the key-frame that stands for a whole video. It does without embeddings until the model has run."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.analyses.descriptors import DOMINANT
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.search.scans import semantic
from shotfind.engine.store.columns import BLANK, THUMBNAIL
from shotfind.engine.store.snapshot import Rows, Snapshot

_CANDIDATES = 32  # for each video, however long
_PLACES = (np.arange(_CANDIDATES) + 0.5) / _CANDIDATES
_EDGE = 0.2  # of a video's length: titles and credits lie there
_DETAILED = 8000  # bytes of a thumbnail; more is noise or small print
_LIT = 90  # mean level, of 255, below which a picture is dim
_VARIED = 0.5  # the share of the picture that should lie outside its main colour
_AS_GOOD = 0.3  # frames that look this much worse than the best may still win by being typical
_TYPICAL = 3.0  # the weight of a cosine, beside the terms of `looks`, which reach 1 each
_COLORFUL = 40  # mean difference between a colour's highest and lowest channel


def poster_rows(snapshot: Snapshot, videos: Rows, allowed: Rows) -> Rows:
    """The best of each video's `allowed` rows, of which it must have some."""
    first, end = allowed.searchsorted(snapshot.first_rows[videos]), allowed.searchsorted(snapshot.end_rows[videos])
    candidates = allowed[first[:, None] + ((end - first)[:, None] * _PLACES).astype(np.int64)]
    away_from_ends = np.minimum(np.minimum(_PLACES, 1 - _PLACES) / _EDGE, 1)
    # Small beside the other terms: of equal frames, the middle one wins.
    merit = looks(snapshot, candidates) + 0.5 * away_from_ends - 0.01 * np.abs(_PLACES - 0.5)
    merit[merit < merit.max(axis=1, keepdims=True) - _AS_GOOD] = -np.inf
    batches = np.array_split(candidates, len(videos) // 16 + 1)
    merit += _TYPICAL * np.concatenate([_typicality(snapshot, batch) for batch in batches])
    return np.asarray(candidates[np.arange(len(videos)), merit.argmax(axis=1)])


def _typicality(snapshot: Snapshot, candidates: Rows) -> NDArray[np.float32]:
    """The mean cosine of each of a video's candidates with them all: a film's hero rather than its scenery."""
    if not (len(candidates) and snapshot.filled(EMBEDDING_SCALE).any()):
        return np.zeros(candidates.shape, np.float32)
    vectors = semantic.vectors(snapshot, candidates.ravel()).reshape(*candidates.shape, -1)
    return np.asarray((vectors @ vectors.mean(axis=1)[..., None])[..., 0])


def looks(snapshot: Snapshot, rows: Rows) -> NDArray[np.float64]:
    """Black frames and fades are dim and lack detail. Title cards and credits are mostly one colour."""
    dominant = snapshot.take(DOMINANT, rows).astype(np.float32)
    colors, shares = dominant[..., :3], dominant[..., 3] / 255
    detail = snapshot.take(THUMBNAIL, rows)[..., 1] / _DETAILED
    light = (colors.mean(axis=-1) * shares).sum(axis=-1) / _LIT
    variety = (1 - shares[..., 0]) / _VARIED
    color = (np.ptp(colors, axis=-1) * shares).sum(axis=-1) / _COLORFUL
    detail, light, variety, color = (np.minimum(term, 1) for term in (detail, light, variety, color))
    return np.asarray(detail + light + variety + 0.3 * color - 4.0 * snapshot.take(BLANK, rows))
