"""Which part of a key-frame answers each colour and each word of a sketch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import signature
from shotfind.engine.descriptors.signature import SPREAD_X, SPREAD_Y, X, Y
from shotfind.engine.descriptors.zone_codes import fitted
from shotfind.engine.indexing.analyses.descriptors import SIGNATURE
from shotfind.engine.indexing.analyses.embeddings import ZONE_BITS, ZONE_SCALE
from shotfind.engine.models.model import Model
from shotfind.engine.search.query.query import Centroid, ColorModel, Frame, Query, Step, Thing
from shotfind.engine.search.rankers.color import centroid_scores
from shotfind.engine.search.rankers.ranker import row_of
from shotfind.engine.search.rankers.text import text_vector
from shotfind.engine.search.scans.semantic import Vector
from shotfind.engine.store.columns import BLOCK
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.zones import ZONES, Box, zone_at

_LEAST_EVIDENCE = -1.5  # nats; below this, a colour counts clearly against the frame
_WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Answer:
    part: Centroid | Thing
    box: Box | None  # round the colour's region, or what the words were compared with; None if it does not fit


def answers(snapshot: Snapshot, model: Model, query: Query, step: Step, frame: Frame) -> list[Answer]:
    row = np.array([row_of(snapshot, frame)])
    stored, bits, scales = (snapshot.take(column, row)[0] for column in (SIGNATURE, ZONE_BITS, ZONE_SCALE))
    centroids = step.centroids if query.importance.color else ()
    things = [thing for thing in step.things if thing.text.strip()] if query.importance.things else []
    places_count = model.text and not query.labels and scales.any()

    def zone_of(thing: Thing) -> Box | None:
        return matched_zone(bits, thing, text_vector(model, thing.text.strip())) if places_count else _WHOLE_FRAME

    return [
        *(Answer(centroid, matched_region(stored, centroid, query.color_model)) for centroid in centroids),
        *(Answer(thing, zone_of(thing)) for thing in things),
    ]


def matched_zone(bits: NDArray[np.uint8], thing: Thing, vector: Vector) -> Box | None:
    """None if the thing's zone fits its words worse than the frame's zones do on average, which lowers the score."""
    zone = zone_at(thing.x, thing.y)
    signs = np.where(np.unpackbits(bits[zone], bitorder="little"), 1, -1)
    return ZONES[zone] if signs @ fitted(vector) >= 0 else None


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
