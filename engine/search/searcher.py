"""Answers queries on one snapshot: ranks its rows, and finds the file of each hit on disk."""

from __future__ import annotations

from functools import lru_cache
from itertools import count
from pathlib import Path

from shotfind.engine.models.model import Model
from shotfind.engine.paths import path_matcher
from shotfind.engine.search.pipeline import Pipeline, Ranking
from shotfind.engine.search.query.query import Frame, Query
from shotfind.engine.search.results import Hit, Results
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.files import best_copy
from shotfind.engine.store.snapshot import Snapshot

_CACHED_RANKINGS = 256
_CHECK_ALL_AFTER = 3  # rankings in a row that may hold a changed file before every file is checked


class Searcher:
    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        self._snapshot = snapshot
        self._pipeline = Pipeline(snapshot, model)
        self._cached_rank = lru_cache(_CACHED_RANKINGS)(self._pipeline.rank)
        # For each value of `Filters.inside`: the videos whose files there have changed since they were indexed.
        self._changed: dict[tuple[str, ...], frozenset[int]] = {}

    def search(self, query: Query, top: int) -> Results:
        if not len(self._snapshot.video_ids):
            return Results()
        # A picture file may have been edited since the last time, so such a query is ranked afresh.
        cacheable = all(step.image is None or isinstance(step.image, Frame) for step in query.steps)
        inside = () if query.filters.inverted else query.filters.inside
        wanted = path_matcher(inside, self._snapshot.roots) if inside else lambda _: True
        snapshot, changed = self._snapshot, self._changed.get(inside, frozenset())
        for attempt in count():
            ranking = (self._cached_rank if cacheable else self._pipeline.rank)(query, top, changed)
            # Only the hits' files are checked. If one has changed, the query is ranked again without it.
            videos = snapshot.videos_at(ranking.rows[0]).tolist()
            checked = range(len(snapshot.video_ids)) if attempt == _CHECK_ALL_AFTER else set(videos)
            copies = {video: copy for video in checked if (copy := best_copy(snapshot.copies(video), wanted))}
            if copies.keys() >= set(videos):
                break
            changed = self._changed[inside] = changed | (frozenset(checked) - copies.keys())
        notes = list(dict.fromkeys(ranking.explanation.notes))
        if changed:
            notes.append("files that changed since they were indexed are left out: index again")
        hits = self._hits(ranking, [copies[video] for video in videos])
        meanings = tuple(dict.fromkeys(ranking.explanation.meanings))
        return Results(hits, ranking.weak, meanings, tuple(notes), ranking.ranked)

    def _hits(self, ranking: Ranking, copies: list[tuple[Path, bool]]) -> tuple[Hit, ...]:
        snapshot = self._snapshot
        columns = (
            snapshot.take(TIME, ranking.rows).T.tolist(),
            snapshot.scene_times(ranking.rows[0])[0].tolist(),
            snapshot.scene_times(ranking.rows[-1])[1].tolist(),
            ranking.scores.tolist(),
        )
        return tuple(
            Hit(path, times[0], start, end, score, tuple(times), offline)
            for (path, offline), times, start, end, score in zip(copies, *columns, strict=True)
        )
