"""Ranking by embeddings: free text, and examples (thesis §6.2)."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.search.evidence import Evidence, Scores
from shotfind.engine.search.nibble_scan import estimate_products
from shotfind.engine.store.snapshot import Rows, Snapshot

Vector = NDArray[np.float32]  # in the library's space: see `embedding.rotate`

WEAK_LABELS = 3.0  # nats: about a 5% probability
EXACT_ROWS = 20_000  # up to here, exact products for all rows take no noticeable time
_SAMPLE = 1024
_ROWS_IN_CACHE = 256


def vectors(snapshot: Snapshot, rows: Rows) -> NDArray[np.float32]:
    return embedding.decode(*_codes(snapshot, rows))


def similarity(snapshot: Snapshot, vector: Vector, weak_below: float = -np.inf) -> Evidence:
    """Products with `vector`. Rows that the model has not reached count as average, and are no hits alone."""
    embedded = snapshot.embedded

    def products(rows: Rows) -> Scores:
        pieces = np.array_split(rows, len(rows) // _ROWS_IN_CACHE + 1)
        return np.concatenate([embedding.products(_codes(snapshot, piece), vector) for piece in pieces])

    def exact(rows: Rows) -> Scores:
        return np.where(embedded[rows], products(rows), average)

    if snapshot.rows <= EXACT_ROWS:
        scores = products(np.arange(snapshot.rows))
    else:
        scores = estimate_products(snapshot.column("embedding_high"), snapshot.column("embedding_scale"), vector)
    average = _typical(snapshot, scores)
    if not snapshot.is_embedded:
        np.copyto(scores, average, where=~embedded)
    refined = exact if snapshot.rows > EXACT_ROWS else None
    return Evidence(scores, exact=refined, speaks_for=None if snapshot.is_embedded else embedded, weak_below=weak_below)


def against(snapshot: Snapshot, evidence: Evidence) -> Evidence:
    """Negative text: showing the thing costs, but being its opposite earns nothing."""
    typical, exact = _typical(snapshot, evidence.scores), evidence.exact

    def penalty(scores: Scores) -> Scores:
        return np.asarray(np.minimum(typical - scores, 0))

    refined = None if exact is None else lambda rows: penalty(exact(rows))
    return replace(evidence, scores=penalty(evidence.scores), exact=refined, only_against=True, weak_below=-np.inf)


def _codes(snapshot: Snapshot, rows: Rows) -> embedding.Codes:
    return embedding.Codes(*(snapshot.take(name, rows) for name in embedding.COLUMNS))


def _typical(snapshot: Snapshot, scores: Scores) -> np.float32:
    stride = snapshot.rows // _SAMPLE + 1
    sample = scores[::stride][snapshot.embedded[::stride]]
    return np.float32(sample.mean() if len(sample) else 0)
