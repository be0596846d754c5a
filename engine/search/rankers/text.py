"""Ranking by what a step's text describes: through the model's embedding, or through ImageNet labels."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE, HUBNESS, LABEL, LABEL_PROBABILITY
from shotfind.engine.models.model import Model, TextInput
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.search.fusion import Evidence, Scores
from shotfind.engine.search.query.query import Query, Step
from shotfind.engine.search.query.wording import read_wording
from shotfind.engine.search.rankers.ranker import Explanation, Ranker, cached, has_embeddings, no_matches
from shotfind.engine.search.results import Meaning
from shotfind.engine.search.scans import semantic
from shotfind.engine.store.snapshot import Rows, Snapshot

if TYPE_CHECKING:
    from shotfind.engine.search.scans.labels import LabelIndex

WEAK_LABELS = 3.0  # nats: about a 5% probability
HUBNESS_WEIGHT = 0.5
_SCENE_SAMPLE = np.linspace(0.1, 0.9, 5)  # the places in a scene that stand for it
_reading = threading.Lock()


class TextRanker(Ranker):
    modality = "text"
    scene_share = 0.3  # of a key-frame's score, what comes from its scene as a whole

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._by_embedding = cached(_embedding_evidence, snapshot, model, model.text, self.scene_share, size=16)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        wanted, unwanted, _ = read_wording(step.text)
        if (wanted or unwanted) and not has_embeddings(self.snapshot, explanation):
            yield no_matches(self.snapshot)
            return
        if wanted:
            yield self.shows(wanted, query, explanation)
        for text in unwanted:
            yield against(self.snapshot, self.shows(text, query, explanation))

    def shows(self, text: str, query: Query, explanation: Explanation) -> Evidence:
        if reads_freely(self.model, query):
            return self._by_embedding(text)
        meanings = self._label_index.meanings(text)
        explanation.meanings += meanings
        if not meanings:
            explanation.notes.append(f"labels know only English nouns, and “{text}” has none")
        return self._by_labels(tuple(one for one in meanings if one.id not in query.ignored_meanings))

    @cached_property
    def _label_index(self) -> LabelIndex:
        from shotfind.engine.search.scans.labels import LabelIndex

        snapshot = self.snapshot
        return LabelIndex(snapshot.column(LABEL), snapshot.column(LABEL_PROBABILITY), snapshot.filled(EMBEDDING_SCALE))

    @cached_property
    def _by_labels(self) -> Callable[..., Evidence]:
        return cached(_label_evidence, self._label_index)


def reads_freely(model: Model, query: Query) -> bool:
    """Whether words go through the model. Otherwise they are labels, which know no places."""
    return bool(model.text) and not query.labels


def _embedding_evidence(
    snapshot: Snapshot, model: Model, calibration: TextInput, scene_share: float, text: str
) -> Evidence:
    """A key-frame that matches everything loses some of its score, and its scene counts too."""
    plain = semantic.similarity(snapshot, text_vector(model, text) * np.float32(calibration.scale))
    hubness, weight = snapshot.column(HUBNESS), np.float32(HUBNESS_WEIGHT * calibration.scale)
    scores = hubness * -weight
    scores += plain.scores
    product, weak_below = plain.exact, calibration.weak * calibration.scale

    def exact(rows: Rows) -> Scores:
        own = product(rows) - weight * hubness[rows] if product else scores[rows]
        if scene_share:
            own += np.float32(scene_share) * (_scene_means(snapshot, scores, rows) - own)
        return np.asarray(own)

    if product:  # only the shortlist of a large library is set in context
        return replace(plain, scores=scores, exact=exact, weak_below=weak_below)
    return replace(plain, scores=exact(np.arange(snapshot.rows)), weak_below=weak_below)


def _scene_means(snapshot: Snapshot, scores: Scores, rows: Rows) -> Scores:
    scenes = snapshot.scenes_at(rows)
    first, end = snapshot.scene_starts[scenes, None], snapshot.scene_starts[scenes + 1, None]
    return np.asarray(scores[first + ((end - first) * _SCENE_SAMPLE).astype(np.int64)].mean(axis=1))


def text_vector(model: Model, text: str) -> semantic.Vector:
    """One thread at a time, since the app's search and its preview ask for the same words at once."""
    with _reading:
        return _text_vector(model, text)


@lru_cache(1024)  # outlives snapshots, which change often during indexing
def _text_vector(model: Model, text: str) -> semantic.Vector:
    return embedding.rotate(text_encoder(model)(text))


def _label_evidence(index: LabelIndex, meanings: tuple[Meaning, ...]) -> Evidence:
    scores = index.scores(meanings)
    return Evidence(scores, matches=scores > 0, weak_below=WEAK_LABELS)


def against(snapshot: Snapshot, evidence: Evidence) -> Evidence:
    """Negative text: showing the thing costs, but being its opposite earns nothing."""
    typical = semantic.typical_score(snapshot, evidence.scores)

    def penalty(scores: Scores) -> Scores:
        return np.asarray(np.minimum(typical - scores, 0))

    finer, exact = evidence.finer, evidence.exact
    return Evidence(
        penalty(evidence.scores),
        finer=finer and (lambda rows: penalty(finer(rows))),
        exact=exact and (lambda rows: penalty(exact(rows))),
        only_adjusts=True,
    )
