"""Ranking by words in a place. The whole frame says whether the things are there, and each one's zone says where."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from shotfind.engine.models.model import Model, TextInput
from shotfind.engine.search.fusion import Evidence, Scores
from shotfind.engine.search.query.query import MAX_THINGS, Query, Step, Thing
from shotfind.engine.search.query.wording import read_wording
from shotfind.engine.search.rankers.ranker import Explanation, cached, has_embeddings, no_matches, note_missing_zones
from shotfind.engine.search.rankers.text import TextRanker, against, reads_freely, text_vector
from shotfind.engine.store.snapshot import Rows, Snapshot
from shotfind.engine.zones import shares_at

_WEAK_SHARE = 0.9  # of the limit for text: a list of things fits its frame less well than a description does


class ThingRanker(TextRanker):
    """Each word's place is scored by itself, so that a move runs no model and leaves the other words alone."""

    modality = "things"
    scene_share = 0  # things move within a scene

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._at = cached(_place_scores, snapshot, model, model.text, size=MAX_THINGS)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        wanted = [replace(thing, text=text) for thing in step.things if (text := wanted_words(thing))]
        unwanted = [replace(thing, text=text) for thing in step.things for text in read_wording(thing.text).unwanted]
        if not wanted and not unwanted:
            return
        if not has_embeddings(self.snapshot, explanation):
            yield no_matches(self.snapshot)
            return
        places_count = reads_freely(self.model, query)
        if not places_count:
            explanation.notes.append("labels count for the whole frame")
        else:
            note_missing_zones(self.snapshot, explanation)
        if wanted:
            together = self.shows(" and ".join(sorted({thing.text for thing in wanted})), query, explanation)
            for thing in wanted if places_count else ():
                together = together.plus(self._at(thing))
            yield replace(together, weak_below=_WEAK_SHARE * together.weak_below)
        for thing in unwanted:
            shown = self.shows(thing.text, query, explanation)
            yield against(self.snapshot, shown.plus(self._at(thing)) if places_count else shown)


def wanted_words(thing: Thing) -> str:
    """Without those after a minus. Quotes mean nothing here."""
    wanted, _, quoted = read_wording(thing.text)
    return " ".join(filter(None, (wanted, *quoted)))


def _place_scores(snapshot: Snapshot, model: Model, calibration: TextInput, thing: Thing) -> Callable[[Rows], Scores]:
    from shotfind.engine.search.scans.zones import zone_scores  # numba takes longer to load than a text search

    shares, vector = shares_at(thing.x, thing.y), text_vector(model, thing.text) * np.float32(calibration.scale)
    column = np.array([*shares.values()], np.float32)[:, None]
    return zone_scores(snapshot, vector, shares, lambda products: (column * products).sum(axis=0))
