"""Key-frames as unit vectors, one for each descriptor, measured from the library's average key-frame.

What all footage has in common then counts for nothing: unrelated key-frames have cosines near 0.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.descriptors import HSV, SIFT
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING, EMBEDDING_SCALE, LABEL, LABEL_PROBABILITY
from shotfind.engine.models.wordnet import LABELS
from shotfind.engine.similar.options import Semantic
from shotfind.engine.store.columns import MOTION, Column
from shotfind.engine.store.snapshot import Rows, Snapshot

Take = Callable[[Column, Rows], NDArray[Any]]
Floats = NDArray[np.float32]
Vectors = dict[str, Floats]

HISTOGRAMS = {"color": HSV, "texture": SIFT, "motion": MOTION}
_SAMPLE = 1024  # rows
_NOISE = 2.0  # levels; without it, a bin that the library hardly uses would outweigh the rest


class Space:
    def __init__(self, snapshot: Snapshot) -> None:
        shown = np.flatnonzero(snapshot.live)
        self.sample = shown[:: len(shown) // _SAMPLE + 1]
        # With few scenes, subtracting their full mean would erase them, so the mean is shrunk towards zero.
        scenes = len(np.unique(snapshot.scenes_at(self.sample)))
        plain = _plain(snapshot.take, self.sample)
        self._means = {name: _mean(vectors) * np.float32(scenes / (scenes + 1)) for name, vectors in plain.items()}
        self._gains = {name: 1 / (plain[name].std(axis=0) + np.float32(_NOISE)) for name in HISTOGRAMS}

    def vectors(self, take: Take, rows: Rows) -> Vectors:
        """Where the model has not run, the semantic ones are zeros, which are unrelated to everything."""
        vectors = _plain(take, rows)
        missing = ~_embedded(take, rows)
        for name, array in vectors.items():
            array -= self._means[name]
            if name in HISTOGRAMS:
                array *= self._gains[name]
            else:
                array[missing] = 0
            faiss.normalize_L2(array)
        return vectors


def cosines(query: Vectors, library: Vectors, semantic: Semantic) -> Floats:
    """(4, query's rows, library's rows): of colour, texture, semantic and motion."""

    def products(name: str) -> Floats:
        return np.asarray(faiss.pairwise_distances(query[name], library[name], faiss.METRIC_INNER_PRODUCT))

    meanings = [products(name) for name in ("embedding", "labels") if semantic in (name, "both", "concepts")]
    return np.stack([products("color"), products("texture"), np.mean(meanings, axis=0), products("motion")])


def _plain(take: Take, rows: Rows) -> Vectors:
    vectors = {name: take(column, rows).astype(np.float32) for name, column in HISTOGRAMS.items()}
    vectors["embedding"] = embedding.decode(*(take(column, rows) for column in EMBEDDING))
    vectors["labels"] = np.zeros((len(rows), LABELS), np.float32)
    roots = np.sqrt(take(LABEL_PROBABILITY, rows), dtype=np.float32)
    np.put_along_axis(vectors["labels"], take(LABEL, rows), roots, axis=1)
    faiss.normalize_L2(vectors["labels"])
    return vectors


def _embedded(take: Take, rows: Rows) -> NDArray[np.bool_]:
    return take(EMBEDDING_SCALE, rows) > 0


def _mean(vectors: Floats) -> Floats:
    """Of the rows that have this descriptor."""
    present = vectors[np.abs(vectors).sum(axis=1) > 0]
    return np.asarray(present.sum(axis=0) / np.float32(max(len(present), 1)))
