"""Ranking by sketched edges (thesis §6.1)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from shotfind.engine.indexing.analyses.descriptors import EDGES
from shotfind.engine.models.model import Model
from shotfind.engine.search.fusion import Evidence, scaled_to_unit
from shotfind.engine.search.query.query import ColorModel, Edge, Query, Step
from shotfind.engine.search.rankers.ranker import Explanation, Ranker, cached
from shotfind.engine.search.scans import scan
from shotfind.engine.store.snapshot import Snapshot

THESIS_SPAN = 10.0  # nats between the least and the greatest L1 distance


class EdgeRanker(Ranker):
    modality = "edges"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._evidence = cached(_edge_evidence, snapshot)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        if step.edges:
            yield self._evidence(step.edges, query.color_model)


def _edge_evidence(snapshot: Snapshot, edges: tuple[Edge, ...], model: ColorModel) -> Evidence:
    """The thesis's colour models come with its L1 distance for edges."""
    from shotfind.engine.search.scans.edges import (  # numba takes longer to load than a text search
        edge_scores,
        l1_scores,
    )

    kernel = edge_scores if model == "likelihood" else l1_scores
    scores = scan(lambda part, out: kernel(snapshot.column(EDGES)[part], edges, out), snapshot.rows)
    if model == "likelihood":
        return Evidence(scores)
    return Evidence(scaled_to_unit(scores, snapshot.live) * np.float32(THESIS_SPAN))
