from types import SimpleNamespace

import numpy as np

from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING
from shotfind.engine.search.fusion import fuse
from shotfind.engine.search.scans import semantic


def test_estimates_for_large_libraries_rank_like_exact_products():
    """Only one row in twenty is scored again exactly, so the estimates have to find the best."""
    random, rows, top = np.random.default_rng(0), semantic.EXACT_ROWS + 1, 300
    vectors = random.standard_normal((rows + 5, 256), np.float32) + 1  # real embeddings share a direction
    vectors = embedding.rotate(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    codes = embedding.encode(vectors[:rows])
    columns = dict(zip(EMBEDDING, codes, strict=True))
    snapshot = SimpleNamespace(rows=rows, filled=lambda _: np.ones(rows, bool), is_filled=bool, column=columns.get)
    snapshot.take = lambda column, which: columns[column][which]

    for query in vectors[rows:]:
        exact = embedding.products(codes, query)
        fused = fuse([(1, semantic.similarity(snapshot, query))], np.zeros(rows, np.float32), top)
        best = np.argsort(-exact, kind="stable")[:top]
        assert np.argsort(-fused, kind="stable")[:top].tolist() == best.tolist()
        assert np.count_nonzero(fused == exact) < rows / 10
