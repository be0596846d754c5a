"""Chooses the key-frame that stands for a whole video. It needs no model, so a poster shows early in indexing."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.analyses.descriptors import DOMINANT
from shotfind.engine.store.columns import BLANK, THUMBNAIL
from shotfind.engine.store.snapshot import Rows, Snapshot

_CANDIDATES = 32  # for each video, however long
_PLACES = (np.arange(_CANDIDATES) + 0.5) / _CANDIDATES
_EDGE = 0.2  # of a video's length: titles and credits lie there
_DETAILED = 8000  # bytes of a thumbnail; more is noise or small print
_LIT = 90  # mean level, of 255, below which a picture is dim
_VARIED = 0.5  # the share of the picture that should lie outside its main colour
_COLORFUL = 40  # mean difference between a colour's highest and lowest channel


def poster_rows(snapshot: Snapshot, videos: Rows, allowed: Rows) -> Rows:
    """The best of each video's `allowed` rows, of which it must have some."""
    first, end = allowed.searchsorted(snapshot.first_rows[videos]), allowed.searchsorted(snapshot.end_rows[videos])
    candidates = allowed[first[:, None] + ((end - first)[:, None] * _PLACES).astype(np.int64)]
    away_from_ends = np.minimum(np.minimum(_PLACES, 1 - _PLACES) / _EDGE, 1)
    # Small beside the other terms: of equal frames, the middle one wins.
    merit = _looks(snapshot, candidates) + 0.5 * away_from_ends - 0.01 * np.abs(_PLACES - 0.5)
    return np.asarray(candidates[np.arange(len(videos)), merit.argmax(axis=1)])


def _looks(snapshot: Snapshot, rows: Rows) -> NDArray[np.float64]:
    """Black frames and fades are dim and lack detail. Title cards and credits are mostly one colour."""
    dominant = snapshot.take(DOMINANT, rows).astype(np.float32)
    colors, shares = dominant[..., :3], dominant[..., 3] / 255
    detail = snapshot.take(THUMBNAIL, rows)[..., 1] / _DETAILED
    light = (colors.mean(axis=-1) * shares).sum(axis=-1) / _LIT
    variety = (1 - shares[..., 0]) / _VARIED
    color = (np.ptp(colors, axis=-1) * shares).sum(axis=-1) / _COLORFUL
    detail, light, variety, color = (np.minimum(term, 1) for term in (detail, light, variety, color))
    return np.asarray(detail + light + variety + 0.3 * color - 4.0 * snapshot.take(BLANK, rows))
