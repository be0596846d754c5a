"""Which part of a key-frame answers each colour and each word of a sketch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import signature
from shotfind.engine.descriptors.signature import SPREAD_X, SPREAD_Y, X, Y
from shotfind.engine.indexing.analyses.descriptors import SIGNATURE
from shotfind.engine.search.query.query import Centroid, ColorModel, Frame, Query, Step, Thing
from shotfind.engine.search.rankers.color import centroid_scores
from shotfind.engine.search.rankers.ranker import row_of
from shotfind.engine.store.columns import BLOCK
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.zones import ZONES, Box, zone_at

_LEAST_EVIDENCE = -1.5  # nats; below this, a colour counts clearly against the frame


@dataclass(frozen=True)
class Answer:
    part: Centroid | Thing
    box: Box | None  # round the colour's region, or the zone that the words were compared with; None if nothing fits


def answers(snapshot: Snapshot, query: Query, step: Step, frame: Frame) -> list[Answer]:
    stored = snapshot.take(SIGNATURE, np.array([row_of(snapshot, frame)]))[0]
    centroids = step.centroids if query.importance.color else ()
    things = [thing for thing in step.things if thing.text.strip()] if query.importance.things else []
    return [
        *(Answer(centroid, matched_region(stored, centroid, query.color_model)) for centroid in centroids),
        *(Answer(thing, ZONES[zone_at(thing.x, thing.y)]) for thing in things),
    ]


def matched_region(stored: NDArray[np.uint8], centroid: Centroid, model: ColorModel) -> Box | None:
    """The ranker's own kernel scores each region of the signature as if it were a key-frame with no other."""
    regions = signature.decode(stored)
    block, scores = np.zeros((1, 1, stored.shape[1], BLOCK), np.uint8), np.empty(BLOCK, np.float32)
    block[0, 0, :, : len(stored)] = stored.T
    block.flags.writeable = False  # as a column is, or the kernel would be compiled again
    centroid_scores(block, centroid, model, scores)
    scores = scores[: len(regions)]
    if not len(regions) or (model == "likelihood" and np.logaddexp.reduce(scores) < _LEAST_EVIDENCE):
        return None
    best = regions[scores.argmax()]
    center, reach = best[[X, Y]], 2 * best[[SPREAD_X, SPREAD_Y]]  # the half-axes of an ellipse with that spread
    left, top, right, bottom = np.clip([*center - reach, *center + reach], 0, 1).tolist()
    return left, top, right, bottom
