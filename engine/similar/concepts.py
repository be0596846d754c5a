"""Embeddings, weighted towards what words can tell apart.

An embedding also holds light, blur and framing, in which two videos of one subject differ. The directions in
which a model's text vectors vary are those of subjects and actions.
"""

from __future__ import annotations

from functools import cache

import faiss
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.models.model import Model
from shotfind.engine.models.sentences import typical_queries

DIRECTIONS = 256


def as_concepts(model: Model, embeddings: NDArray[np.float32]) -> NDArray[np.float32]:
    """Unit vectors, or zeros for zeros. The embeddings of a model that reads no text stay as they are."""
    if model.text is None:
        return embeddings
    concepts = np.asarray(faiss.pairwise_distances(embeddings, _directions(model), faiss.METRIC_INNER_PRODUCT))
    faiss.normalize_L2(concepts)
    return concepts


@cache
def _directions(model: Model) -> NDArray[np.float32]:
    """The texts' principal axes. In a cosine, each counts as much as the texts spread along it."""
    variances, axes = np.linalg.eigh(np.cov(embedding.rotate(typical_queries(model)), rowvar=False))
    return np.ascontiguousarray((axes[:, -DIRECTIONS:] * variances[-DIRECTIONS:] ** 0.25).T, np.float32)
