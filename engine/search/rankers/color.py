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
from shotfind.engine.search.rankers.ranker import Explanation, Kept, Ranker, cached
from shotfind.engine.search.scans import Scanned, rescan
from shotfind.engine.store.snapshot import Snapshot

THESIS_SPAN = 100.0  # nats between a sketch's best and worst possible rank (thesis eq. 5.7)
_CACHE_BYTES = 128_000_000
_LEAST_CACHED = 24  # centroids
_scanned = Kept[Scanned]()


class ColorRanker(Ranker):
    """Each centroid is scored by itself, so that an edit computes only the one that it touches (§5.1.3)."""

    modality = "color"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._scaled = cached(_scaled_scores, snapshot, size=_LEAST_CACHED)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        if not step.centroids:
            return
        from shotfind.engine.search.scans.color_likelihood import joint  # numba takes longer to load than a text search

        scores = partial(_score_library, self.snapshot) if query.color_model == "likelihood" else self._scaled
        parts = [scores(centroid, query.color_model) for centroid in step.centroids]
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
    """After an indexer's commit, only the rows near its work are scored again."""
    earlier = _scanned.get((centroid, model))
    scanned = rescan(lambda blocks, out: centroid_scores(blocks, centroid, model, out), snapshot, SIGNATURE, earlier)
    size = min(1024, max(_LEAST_CACHED, _CACHE_BYTES // (4 * snapshot.rows + 1)))
    return _scanned.keep((centroid, model), scanned, size).scores


def _scaled_scores(snapshot: Snapshot, centroid: Centroid, model: ColorModel) -> Scores:
    return scaled_to_unit(_score_library(snapshot, centroid, model), snapshot.live)
