"""Products with the key-frames' embeddings, for text and examples (thesis §6.2)."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING, EMBEDDING_HIGH, EMBEDDING_SCALE
from shotfind.engine.search.fusion import Evidence, Scores
from shotfind.engine.search.scans.nibbles import estimate_products
from shotfind.engine.store.snapshot import Rows, Snapshot

Vector = NDArray[np.float32]  # in the library's space: see `embedding.rotate`

EXACT_ROWS = 20_000  # up to here, exact products for all rows take no noticeable time
_SAMPLE = 1024
_ROWS_IN_CACHE = 256


def vectors(snapshot: Snapshot, rows: Rows) -> NDArray[np.float32]:
    return embedding.decode(*_codes(snapshot, rows))


def similarity(snapshot: Snapshot, vector: Vector, weak_below: float = -np.inf) -> Evidence:
    """Products with `vector`. Rows that the model has not reached count as average, and are no hits alone."""
    embedded = snapshot.filled(EMBEDDING_SCALE)

    def products(rows: Rows) -> Scores:
        pieces = np.array_split(rows, len(rows) // _ROWS_IN_CACHE + 1)
        return np.concatenate([embedding.products(_codes(snapshot, piece), vector) for piece in pieces])

    def exact(rows: Rows) -> Scores:
        return np.where(embedded[rows], products(rows), average)

    if snapshot.rows <= EXACT_ROWS:
        scores = products(np.arange(snapshot.rows))
    else:
        scores = estimate_products(snapshot.column(EMBEDDING_HIGH), snapshot.column(EMBEDDING_SCALE), vector)
    average = typical_score(snapshot, scores)
    if not snapshot.is_filled(EMBEDDING_SCALE):
        np.copyto(scores, average, where=~embedded)
    refined = exact if snapshot.rows > EXACT_ROWS else None
    return Evidence(
        scores, exact=refined, matches=None if snapshot.is_filled(EMBEDDING_SCALE) else embedded, weak_below=weak_below
    )


def _codes(snapshot: Snapshot, rows: Rows) -> embedding.Codes:
    return embedding.Codes(*(snapshot.take(column, rows) for column in EMBEDDING))


def typical_score(snapshot: Snapshot, scores: Scores) -> np.float32:
    """The mean over a sample of the embedded rows."""
    stride = snapshot.rows // _SAMPLE + 1
    sample = scores[::stride][snapshot.filled(EMBEDDING_SCALE)[::stride]]
    return np.float32(sample.mean() if len(sample) else 0)
