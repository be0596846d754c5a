"""Turns a step into evidence for each of its modalities, computing only the parts that are new."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from shotfind.engine.descriptors import embedding
from shotfind.engine.errors import ShotfindError
from shotfind.engine.models.model import Model
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.search import semantic
from shotfind.engine.search.evidence import Evidence, Scores
from shotfind.engine.search.feedback import Feedback
from shotfind.engine.search.meaning import Meaning
from shotfind.engine.search.query import Centroid, ColorModel, Edge, Frame, Modality, Query, Step
from shotfind.engine.search.said import said_evidence
from shotfind.engine.search.wording import Wording, read_wording
from shotfind.engine.store.snapshot import Rows, Snapshot

if TYPE_CHECKING:
    from shotfind.engine.search.labels import LabelIndex

EmbedPicture = Callable[[Model, Path | str], semantic.Vector]
_CACHED_PARTS = 16  # of each kind: 64 MB at a million key-frames
_CACHED_CENTROID_BYTES = 128_000_000


@dataclass
class Remarks:
    """What the user should hear beside the hits."""

    notes: dict[str, None] = field(default_factory=dict)
    meanings: dict[Meaning, None] = field(default_factory=dict)


class Rankers:
    def __init__(self, snapshot: Snapshot, model: Model, embed_picture: EmbedPicture) -> None:
        self._snapshot = snapshot
        self._model = model
        self._embed_picture = embed_picture
        centroids = min(1024, max(24, _CACHED_CENTROID_BYTES // (4 * snapshot.rows + 1)))
        self._centroid = lru_cache(centroids)(self._score_centroid)
        self._edges = lru_cache(_CACHED_PARTS // 2)(self._score_edges)
        self._text = lru_cache(_CACHED_PARTS)(self._score_text)
        self._labels = lru_cache(_CACHED_PARTS // 2)(self._score_labels)
        self._said = lru_cache(_CACHED_PARTS // 2)(lambda words: said_evidence(snapshot, words))
        self._vector = lru_cache(_CACHED_PARTS)(self._score_vector)

    def evidence(self, step: Step, query: Query, remarks: Remarks) -> Iterator[tuple[Modality, Evidence]]:
        """Modalities whose importance is 0 are not computed."""
        importance, wording = query.importance, read_wording(step.text)
        if importance.color and step.centroids:
            from shotfind.engine.search.sketch import color_evidence

            parts = [self._centroid(centroid, query.color_model) for centroid in step.centroids]
            yield "color", color_evidence(self._snapshot, step.centroids, parts, query.color_model)
        if importance.edges and step.edges:
            yield "edges", self._edges(step.edges, query.color_model)
        if importance.text and (wording.wanted or wording.unwanted):
            yield from (("text", evidence) for evidence in self._described(wording, query, remarks))
        if importance.example and step.image:
            yield "example", self._example(step.image, remarks)
        for words in filter(str.strip, (step.said, *wording.said)) if importance.said else ():
            if not (evidence := self._said(words)).scores.any():
                remarks.notes[f"no subtitle or transcript has “{words}”; `index --speech` transcribes"] = None
            yield "said", evidence

    def feedback(self, step: Step, query: Query, remarks: Remarks) -> Feedback | None:
        if not query.importance.example:
            return None
        closer, further = self._embedded_rows(step.closer, remarks), self._embedded_rows(step.further, remarks)
        if not len(closer) + len(further):
            return None
        toward, away = (semantic.vectors(self._snapshot, rows).sum(axis=0) for rows in (closer, further))
        return Feedback(closer, further, self._vector((toward - away).tobytes(), -np.inf).scores)

    def row_of(self, frame: Frame) -> int:
        video = self._snapshot.video_of(frame.video)
        if video is None:
            raise ShotfindError(f"the query refers to {frame.video}, which is not in the library: index it")
        return self._snapshot.row_at(video, frame.time)

    def like(self, row: int) -> Evidence:
        """Every row's cosine with this one."""
        return self._vector(semantic.vectors(self._snapshot, np.array([row]))[0].tobytes(), -np.inf)

    def _described(self, wording: Wording, query: Query, remarks: Remarks) -> Iterator[Evidence]:
        if not self._model_has_run(remarks):
            yield self._nothing
            return

        def matched(text: str) -> Evidence:
            if self._model.text and not query.labels:
                return self._text(text)
            meanings = self._label_index.meanings(text)
            remarks.meanings |= dict.fromkeys(meanings)
            if not meanings:
                remarks.notes[f"labels know only English nouns, and “{text}” has none"] = None
            return self._labels(tuple(one for one in meanings if one.id not in query.ignored_meanings))

        if wording.wanted:
            yield matched(wording.wanted)
        for text in wording.unwanted:
            yield semantic.against(self._snapshot, matched(text))

    def _example(self, image: Frame | Path | str, remarks: Remarks) -> Evidence:
        if not self._model_has_run(remarks):
            return self._nothing
        if not isinstance(image, Frame):
            vector = self._embed_picture(self._model, image)
        elif len(rows := self._embedded_rows([image], remarks)):
            vector = semantic.vectors(self._snapshot, rows)[0]
        else:
            return self._nothing
        nats = np.float32(self._model.example_scale)
        return self._vector((nats * vector).tobytes(), nats * self._model.weak_example)

    def _embedded_rows(self, frames: Sequence[Frame], remarks: Remarks) -> Rows:
        rows = np.array([self.row_of(frame) for frame in frames], np.int64)
        if not self._snapshot.embedded[rows].all():
            remarks.notes["the model has not reached that frame yet"] = None
        return np.asarray(rows[self._snapshot.embedded[rows]])

    def _model_has_run(self, remarks: Remarks) -> bool:
        if self._snapshot.is_embedded:
            return True
        done, live = np.count_nonzero(self._snapshot.embedded), np.count_nonzero(self._snapshot.live)
        remarks.notes[f"text and examples reach {100 * done // live}% of the library so far"] = None
        return bool(done)

    @cached_property
    def _nothing(self) -> Evidence:
        return Evidence(np.zeros(self._snapshot.rows, np.float32), speaks_for=np.zeros(self._snapshot.rows, bool))

    @cached_property
    def _label_index(self) -> LabelIndex:
        from shotfind.engine.search.labels import LabelIndex

        snapshot = self._snapshot
        return LabelIndex(snapshot.column("label"), snapshot.column("label_probability"), snapshot.embedded)

    # The kernels are imported late: numba takes longer to load than a whole text search.

    def _score_centroid(self, centroid: Centroid, model: ColorModel) -> Scores:
        from shotfind.engine.search.sketch import centroid_scores

        return centroid_scores(self._snapshot, centroid, model)

    def _score_edges(self, edges: tuple[Edge, ...], model: ColorModel) -> Evidence:
        from shotfind.engine.search.sketch import edge_evidence

        return edge_evidence(self._snapshot, edges, model)

    def _score_text(self, text: str) -> Evidence:
        assert self._model.text
        scale, weak = self._model.text.scale, self._model.text.weak
        return semantic.similarity(self._snapshot, _text_vector(self._model, text) * np.float32(scale), weak * scale)

    def _score_labels(self, meanings: tuple[Meaning, ...]) -> Evidence:
        scores = self._label_index.scores(meanings)
        return Evidence(scores, speaks_for=scores > 0, weak_below=semantic.WEAK_LABELS)

    def _score_vector(self, vector: bytes, weak_below: float) -> Evidence:
        return semantic.similarity(self._snapshot, np.frombuffer(vector, np.float32), weak_below)


@lru_cache(1024)  # outlives snapshots, which change often during indexing
def _text_vector(model: Model, text: str) -> semantic.Vector:
    return embedding.rotate(text_encoder(model)(text))
