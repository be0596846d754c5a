"""Answers queries on one snapshot: rankers, fusion, sequence, merging, hits."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shotfind.engine.models.networks import Network
from shotfind.engine.search import merging
from shotfind.engine.search.evidence import Evidence, Scores
from shotfind.engine.search.filters import allowed_rows, path_matcher
from shotfind.engine.search.fusion import fuse, score_exactly
from shotfind.engine.search.query import Filters, Frame, Query
from shotfind.engine.search.rankers import EmbedPicture, Rankers, Remarks
from shotfind.engine.search.results import Hit, Results
from shotfind.engine.store.files import best_copy
from shotfind.engine.store.snapshot import Rows, Snapshot

_CACHED_RANKINGS = 256


class _Ranking(NamedTuple):
    rows: Rows  # (steps, hits)
    scores: Scores
    weak: bool
    remarks: Remarks


class Searcher:
    def __init__(self, snapshot: Snapshot, network: Network, embed_picture: EmbedPicture) -> None:
        self._snapshot = snapshot
        self._network = network
        self._rankers = Rankers(snapshot, network, embed_picture)
        self._changed: frozenset[int] = frozenset()  # videos whose files no longer hold them
        self._barrier = lru_cache(4)(self._build_barrier)
        self._ranking = lru_cache(_CACHED_RANKINGS)(self._rank)

    def search(self, query: Query, top: int) -> Results:
        if not len(self._snapshot.video_ids):
            return Results()
        # A picture file may have been edited since the last time, so such a query is ranked afresh.
        settled = all(step.image is None or isinstance(step.image, Frame) for step in query.steps)
        while True:
            ranking = (self._ranking if settled else self._rank)(query, top, self._changed)
            if (hits := self._hits(ranking, query.filters)) is not None:
                notes = [*ranking.remarks.notes]
                if self._changed:
                    notes.append("files that changed since they were indexed are left out: index again")
                return Results(hits, ranking.weak, tuple(ranking.remarks.meanings), tuple(notes))

    def _rank(self, query: Query, top: int, changed: frozenset[int]) -> _Ranking:
        snapshot, remarks, barrier = self._snapshot, Remarks(), self._barrier(query.filters, changed)
        described = (list(self._rankers.evidence(step, query, remarks)) for step in query.steps)
        steps = [step for step in described if step]
        if not steps:
            rows = merging.archive(snapshot, barrier == 0, top)
            return _Ranking(rows[None], np.zeros(len(rows), np.float32), False, remarks)

        importances = vars(query.importance)
        total = sum(importances[modality] for step in steps for modality in dict(step)) / len(steps)  # eq. 6.1
        fused = [fuse([(importances[kind] / total, part) for kind, part in step], barrier, top) for step in steps]
        scores, links = fused[0], []
        if len(steps) > 1:
            from shotfind.engine.search.sequence import chain

            videos = snapshot.first_rows, snapshot.end_rows
            scores, links = chain(fused, snapshot.column("time"), videos, query.within)

        splits = [part.splits for _, part in steps[0] if part.splits is not None]
        starts = np.union1d(snapshot.scene_starts, np.concatenate(splits)) if splits else snapshot.scene_starts
        path = [merging.best_of_scenes(snapshot, scores, starts, top)]
        for link in links:
            path.append(link[path[-1]].astype(np.int64))
        weak = any(_is_weak(part, rows) for step, rows in zip(steps, path, strict=True) for _, part in step)
        return _Ranking(np.array(path), scores[path[0]], weak, remarks)

    def _build_barrier(self, filters: Filters, changed: frozenset[int]) -> Scores:
        snapshot = self._snapshot
        allowed = allowed_rows(snapshot, filters, self._rankers, self._network.alike)
        for video in changed:
            allowed[snapshot.first_rows[video] : snapshot.end_rows[video]] = False
        return np.where(allowed, np.float32(0), np.float32(-np.inf))

    def _hits(self, ranking: _Ranking, filters: Filters) -> tuple[Hit, ...] | None:
        """None if some hit's file turns out to have changed, so that the ranking must be made again."""
        snapshot = self._snapshot
        videos = snapshot.videos_at(ranking.rows[0]).tolist()
        wanted: Callable[[str], bool] = (
            path_matcher(filters.inside) if filters.inside and not filters.inverted else lambda _: True
        )
        places = {video: best_copy(snapshot.copies(video), wanted) for video in set(videos)}
        if changed := {video for video, place in places.items() if place is None}:
            self._changed |= changed
            return None
        columns = (
            snapshot.take("time", ranking.rows).T.tolist(),
            snapshot.scene_times(ranking.rows[0])[0].tolist(),
            snapshot.scene_times(ranking.rows[-1])[1].tolist(),
            ranking.scores.tolist(),
        )
        return tuple(
            Hit(place[0], times[0], start, end, score, tuple(times), offline=place[1])
            for video, times, start, end, score in zip(videos, *columns, strict=True)
            if (place := places[video])
        )


def _is_weak(evidence: Evidence, rows: Rows) -> bool:
    if evidence.weak_below == -np.inf or not len(rows):
        return False
    return bool(score_exactly(evidence, rows[:1])[0] < evidence.weak_below)
