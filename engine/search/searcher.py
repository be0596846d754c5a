"""Answers queries on one snapshot: rankers, fusion, sequence, merging, hits."""

from __future__ import annotations

from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models.model import Model
from shotfind.engine.paths import path_matcher
from shotfind.engine.search import merging
from shotfind.engine.search.evidence import Evidence, Scores
from shotfind.engine.search.feedback import Feedback, revise
from shotfind.engine.search.filters import allowed_rows
from shotfind.engine.search.fusion import fuse, score_exactly
from shotfind.engine.search.query import Filters, Frame, Importance, Modality, Query
from shotfind.engine.search.rankers import EmbedPicture, Rankers, Remarks
from shotfind.engine.search.results import Hit, Results
from shotfind.engine.store.files import best_copy
from shotfind.engine.store.snapshot import Rows, Snapshot

_CACHED_RANKINGS = 256
_ASK_ABOUT_ALL = 3  # attempts


class _Described(NamedTuple):
    parts: list[tuple[Modality, Evidence]]
    feedback: Feedback | None


class _Ranking(NamedTuple):
    rows: Rows  # (steps, hits)
    scores: Scores
    weak: bool
    remarks: Remarks
    ranked: bool = True


class Searcher:
    def __init__(self, snapshot: Snapshot, model: Model, embed_picture: EmbedPicture) -> None:
        self._snapshot = snapshot
        self._model = model
        self._rankers = Rankers(snapshot, model, embed_picture)
        self._changed: dict[tuple[str, ...], frozenset[int]] = {}  # in those places: videos whose files differ now
        self._barrier = lru_cache(4)(self._build_barrier)
        self._ranking = lru_cache(_CACHED_RANKINGS)(self._rank)

    def search(self, query: Query, top: int) -> Results:
        if not len(self._snapshot.video_ids):
            return Results()
        # A picture file may have been edited since the last time, so such a query is ranked afresh.
        settled = all(step.image is None or isinstance(step.image, Frame) for step in query.steps)
        inside = () if query.filters.inverted else query.filters.inside
        wanted = path_matcher(inside, self._snapshot.roots) if inside else lambda _: True
        snapshot, changed = self._snapshot, self._changed.get(inside, frozenset())
        for attempt in count():
            ranking = (self._ranking if settled else self._rank)(query, top, changed)
            # The disk is asked about the hits alone, unless changed files keep turning up.
            videos = snapshot.videos_at(ranking.rows[0]).tolist()
            asked = range(len(snapshot.video_ids)) if attempt == _ASK_ABOUT_ALL else set(videos)
            places = {video: place for video in asked if (place := best_copy(snapshot.copies(video), wanted))}
            if places.keys() >= set(videos):
                break
            changed = self._changed[inside] = changed | (frozenset(asked) - places.keys())
        notes = [*ranking.remarks.notes]
        if changed:
            notes.append("files that changed since they were indexed are left out: index again")
        hits = self._hits(ranking, [places[video] for video in videos])
        return Results(hits, ranking.weak, tuple(ranking.remarks.meanings), tuple(notes), ranking.ranked)

    def _rank(self, query: Query, top: int, changed: frozenset[int]) -> _Ranking:
        snapshot, remarks, barrier = self._snapshot, Remarks(), self._barrier(query.filters, changed)
        described = (
            _Described(list(self._rankers.evidence(step, query, remarks)), self._rankers.feedback(step, query, remarks))
            for step in query.steps
        )
        steps = [step for step in described if step.parts or step.feedback]
        if not steps:
            rows = merging.archive(snapshot, barrier == 0, top)
            return _Ranking(rows[None], np.zeros(len(rows), np.float32), False, remarks, ranked=False)

        fused = [self._fuse(step, query.importance, barrier, top) for step in steps]
        scores = fused[0]
        links: list[NDArray[np.int32]] = []
        if len(steps) > 1:
            from shotfind.engine.search.sequence import chain

            videos = snapshot.first_rows, snapshot.end_rows
            scores, links = chain(fused, snapshot.column("time"), videos, query.within)

        splits = [part.splits for _, part in steps[0].parts if part.splits is not None]
        starts = np.union1d(snapshot.scene_starts, np.concatenate(splits)) if splits else snapshot.scene_starts
        path = [merging.best_of_scenes(snapshot, scores, starts, top)]
        for link in links:
            path.append(link[path[-1]].astype(np.int64))
        weak = any(_is_weak(part, rows) for step, rows in zip(steps, path, strict=True) for _, part in step.parts)
        return _Ranking(np.array(path), scores[path[0]], weak, remarks)

    def _fuse(self, step: _Described, importance: Importance, barrier: Scores, top: int) -> Scores:
        importances = vars(importance)
        total = sum(importances[modality] for modality in dict(step.parts)) or importance.example  # eq. 6.1
        scores = fuse([(importances[modality] / total, part) for modality, part in step.parts], barrier, top)
        return revise(self._snapshot, scores, step.feedback, importance.example / total) if step.feedback else scores

    def _build_barrier(self, filters: Filters, changed: frozenset[int]) -> Scores:
        snapshot = self._snapshot
        allowed = allowed_rows(snapshot, filters, self._rankers, self._model.alike)
        for video in changed:
            allowed[snapshot.first_rows[video] : snapshot.end_rows[video]] = False
        return np.where(allowed, np.float32(0), np.float32(-np.inf))

    def _hits(self, ranking: _Ranking, places: list[tuple[Path, bool]]) -> tuple[Hit, ...]:
        snapshot = self._snapshot
        columns = (
            snapshot.take("time", ranking.rows).T.tolist(),
            snapshot.scene_times(ranking.rows[0])[0].tolist(),
            snapshot.scene_times(ranking.rows[-1])[1].tolist(),
            ranking.scores.tolist(),
        )
        return tuple(
            Hit(path, times[0], start, end, score, tuple(times), offline)
            for (path, offline), times, start, end, score in zip(places, *columns, strict=True)
        )


def _is_weak(evidence: Evidence, rows: Rows) -> bool:
    if evidence.weak_below == -np.inf or not len(rows):
        return False
    return bool(score_exactly(evidence, rows[:1])[0] < evidence.weak_below)
