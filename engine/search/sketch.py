"""A sketch's evidence, from its parts (thesis §5.1.2, §6.1)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from shotfind.engine.search import color, edges
from shotfind.engine.search.cores import scan
from shotfind.engine.search.evidence import Evidence, Scores
from shotfind.engine.search.query import Centroid, ColorModel, Edge
from shotfind.engine.store.columns import BLOCK
from shotfind.engine.store.snapshot import Snapshot


def centroid_scores(snapshot: Snapshot, centroid: Centroid, model: ColorModel) -> Scores:
    """Independent of the other centroids, so that an edit computes only the one it touches (§5.1.3)."""
    signatures = snapshot.column("signature")
    scores = scan(
        lambda part, out: color.centroid_scores(signatures[part], centroid, model, out), len(signatures), BLOCK
    )
    return scores[: snapshot.rows] if model == "likelihood" else _ranks(snapshot, scores[: snapshot.rows])


def color_evidence(
    snapshot: Snapshot, centroids: Sequence[Centroid], parts: Sequence[Scores], model: ColorModel
) -> Evidence:
    total = parts[0] if len(parts) == 1 else parts[0] + parts[1]
    for part in parts[2:]:
        total += part
    if model != "likelihood":
        return Evidence(total * np.float32(color.THESIS_SPAN / len(parts)))  # eq. 5.7
    if len(parts) == 1:
        return Evidence(total)
    return Evidence(total, exact=partial(color.refined_scores, snapshot.column("signature"), centroids=centroids))


def edge_evidence(snapshot: Snapshot, lines: Sequence[Edge], model: ColorModel) -> Evidence:
    kernel = edges.edge_scores if model == "likelihood" else edges.l1_scores
    scores = scan(lambda part, out: kernel(snapshot.column("edges")[part], lines, out), snapshot.rows)
    return Evidence(scores if model == "likelihood" else _ranks(snapshot, scores) * np.float32(edges.THESIS_SPAN))


def _ranks(snapshot: Snapshot, scores: Scores) -> Scores:
    """Scaled to 0..1 over the library (eq. 5.6), with 1 as the best."""
    live = scores[snapshot.live]
    return np.asarray((scores - live.min()) / max(np.ptp(live), np.float32(1e-9)))
