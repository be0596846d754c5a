"""Which part of a key-frame answers each colour and each word of a sketch, and a part of another frame."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import signature, zone_codes
from shotfind.engine.descriptors.signature import SPREAD_X, SPREAD_Y, X, Y
from shotfind.engine.indexing.analyses.descriptors import SIGNATURE
from shotfind.engine.indexing.analyses.embeddings import ZONE_BITS, ZONE_SCALE
from shotfind.engine.models.model import Model
from shotfind.engine.search.query.query import Centroid, ColorModel, Detail, Frame, Query, Step, Thing
from shotfind.engine.search.rankers.color import centroid_scores
from shotfind.engine.search.rankers.ranker import row_of
from shotfind.engine.search.rankers.text import reads_freely, text_vector
from shotfind.engine.search.rankers.things import wanted_words
from shotfind.engine.search.scans.semantic import Vector
from shotfind.engine.store.columns import BLOCK, in_blocks
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.zones import ZONES, Box, shares_at

_LEAST_EVIDENCE = -1.5  # nats; below this, a colour counts clearly against the frame
_WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Answer:
    part: Centroid | Thing | Detail
    box: Box | None  # round the colour's region, or else the zone that counts most; None if it does not fit


def answers(
    snapshot: Snapshot, model: Model, query: Query, step: Step, frame: Frame, embed: Callable[[Detail], Vector]
) -> list[Answer]:
    row = np.array([row_of(snapshot, frame)])
    stored, bits, scales = (snapshot.take(column, row)[0] for column in (SIGNATURE, ZONE_BITS, ZONE_SCALE))
    centroids = step.centroids if query.importance.color else ()
    things = [thing for thing in step.things if wanted_words(thing)] if query.importance.things else []
    details = [step.image] if isinstance(step.image, Detail) and query.importance.example and scales.any() else []
    places_count = reads_freely(model, query) and scales.any()

    def zone_of(thing: Thing) -> Box | None:
        if not places_count:
            return _WHOLE_FRAME
        return matched_zone(bits, scales, thing, text_vector(model, wanted_words(thing)))

    return [
        *(Answer(centroid, matched_region(stored, centroid, query.color_model)) for centroid in centroids),
        *(Answer(thing, zone_of(thing)) for thing in things),
        *(Answer(detail, ZONES[_products(bits, scales, embed(detail)).argmax()]) for detail in details),
    ]


def _products(bits: NDArray[np.uint8], scales: NDArray[np.float32], vector: Vector) -> NDArray[np.float32]:
    """With each zone of one key-frame."""
    return np.asarray(zone_codes.decode(bits, scales) @ zone_codes.fitted(vector))


def matched_zone(bits: NDArray[np.uint8], scales: NDArray[np.float32], thing: Thing, vector: Vector) -> Box | None:
    """None if the thing's place fits its words worse than the frame's zones do on average, which lowers the score."""
    shares, products = shares_at(thing.x, thing.y), _products(bits, scales, vector)
    fits = sum(share * products[zone] for zone, share in shares.items()) >= 0
    return ZONES[max(shares, key=shares.__getitem__)] if fits else None


def matched_region(stored: NDArray[np.uint8], centroid: Centroid, model: ColorModel) -> Box | None:
    """The ranker's own kernel scores each region of the signature as if it were a key-frame with no other."""
    regions = signature.decode(stored)
    scores = np.empty(BLOCK, np.float32)
    centroid_scores(in_blocks(stored[:, None]), centroid, model, scores)
    scores = scores[: len(regions)]
    if not len(regions) or (model == "likelihood" and np.logaddexp.reduce(scores) < _LEAST_EVIDENCE):
        return None
    best = regions[scores.argmax()]
    center, reach = best[[X, Y]], 2 * best[[SPREAD_X, SPREAD_Y]]  # the half-axes of an ellipse with that spread
    left, top, right, bottom = np.clip([*center - reach, *center + reach], 0, 1).tolist()
    return left, top, right, bottom
