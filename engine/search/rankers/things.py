"""Ranking by words in a place. The whole frame says whether the things are there, and each one's zone says where."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

import numpy as np

from shotfind.engine.indexing.analyses.embeddings import ZONE_SCALE
from shotfind.engine.models.model import Model, TextInput
from shotfind.engine.search.fusion import Evidence, Scores
from shotfind.engine.search.query.query import Query, Step
from shotfind.engine.search.rankers.ranker import Explanation, cached, has_embeddings, no_matches
from shotfind.engine.search.rankers.text import TextRanker, text_vector
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.zones import shares_at


class ThingRanker(TextRanker):
    """Each word's place is scored by itself, so that a move runs no model."""

    modality = "things"
    scene_share = 0  # things move within a scene

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._in_zone = cached(_zone_scores, snapshot, model, model.text, size=16)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        placed = [thing for thing in step.things if thing.text.strip()]
        if not placed:
            return
        if not has_embeddings(self.snapshot, explanation):
            yield no_matches(self.snapshot)
            return
        yield self.shows(" and ".join(sorted({thing.text.strip() for thing in placed})), query, explanation)
        if not self.model.text or query.labels:
            explanation.notes.append("labels are about the whole frame, so the places of words do not count")
            return
        if (percent := _percent_with_zones(self.snapshot)) < 100:
            explanation.notes.append(f"the places of words count in {percent}% of the library so far")
        for thing in placed:
            shares = shares_at(thing.x, thing.y).items()
            scores = reduce(np.add, (share * self._in_zone(thing.text.strip(), zone) for zone, share in shares))
            yield Evidence(scores, only_adjusts=True)


def _zone_scores(snapshot: Snapshot, model: Model, calibration: TextInput, text: str, zone: int) -> Scores:
    from shotfind.engine.search.scans.zones import zone_products  # numba takes longer to load than a text search

    return zone_products(snapshot, zone, text_vector(model, text) * np.float32(calibration.scale))


def _percent_with_zones(snapshot: Snapshot) -> int:
    """From a sample of the rows."""
    stride = snapshot.rows // 4096 + 1
    scales = snapshot.column(ZONE_SCALE)[::stride, 0][snapshot.live[::stride]]
    return 100 * int(np.count_nonzero(scales)) // len(scales) if len(scales) else 100
