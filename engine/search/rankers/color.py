"""Ranking by sketched colours (thesis §5.1.2)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.analyses.descriptors import SIGNATURE
from shotfind.engine.models.model import Model
from shotfind.engine.search.fusion import Evidence, Scores, scaled_to_unit
from shotfind.engine.search.query.query import Centroid, ColorModel, Query, Step
from shotfind.engine.search.rankers.ranker import Explanation, Ranker, cached
from shotfind.engine.search.scans import scan
from shotfind.engine.store.columns import BLOCK
from shotfind.engine.store.snapshot import Snapshot

THESIS_SPAN = 100.0  # nats between a sketch's best and worst possible rank (thesis eq. 5.7)
_CACHE_BYTES = 128_000_000


class ColorRanker(Ranker):
    """Each centroid is scored by itself, so that an edit computes only the one that it touches (§5.1.3)."""

    modality = "color"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        size = min(1024, max(24, _CACHE_BYTES // (4 * snapshot.rows + 1)))
        self._scores = cached(_score_library, snapshot, size=size)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        if not step.centroids:
            return
        from shotfind.engine.search.scans.color_likelihood import joint  # numba takes longer to load than a text search

        parts = [self._scores(centroid, query.color_model) for centroid in step.centroids]
        total = parts[0] if len(parts) == 1 else parts[0] + parts[1]
        for part in parts[2:]:
            total += part
        if query.color_model != "likelihood":
            yield Evidence(total * np.float32(THESIS_SPAN / len(parts)))  # eq. 5.7
        elif len(parts) == 1:
            yield Evidence(total)
        else:
            yield Evidence(total, exact=partial(joint, self.snapshot.column(SIGNATURE), centroids=step.centroids))


def centroid_scores(signatures: NDArray[np.uint8], centroid: Centroid, model: ColorModel, out: Scores) -> None:
    """Evidence in nats, or under the thesis's models minus the distance, for (blocks, regions, fields, key-frames)."""
    from shotfind.engine.search.scans import color_distance, color_likelihood

    if model == "likelihood":
        color_likelihood.scan(signatures, centroid, out)
    else:
        color_distance.scan(signatures, centroid, model, out)


def _score_library(snapshot: Snapshot, centroid: Centroid, model: ColorModel) -> Scores:
    signatures = snapshot.column(SIGNATURE)
    blocks = scan(lambda part, out: centroid_scores(signatures[part], centroid, model, out), len(signatures), BLOCK)
    scores = blocks[: snapshot.rows]
    return scores if model == "likelihood" else scaled_to_unit(scores, snapshot.live)
