"""Answers queries on one snapshot: ranks its rows, and finds the file of each hit on disk."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path

from shotfind.engine.models.model import Model
from shotfind.engine.paths import path_matcher
from shotfind.engine.search.names.names import Named
from shotfind.engine.search.pipeline import Pipeline, Ranking
from shotfind.engine.search.query.query import Frame, Query
from shotfind.engine.search.query.wording import read_names
from shotfind.engine.search.rankers.example import embed_detail
from shotfind.engine.search.rankers.ranker import cached
from shotfind.engine.search.results import Hit, Results
from shotfind.engine.search.words.mentions import Mention
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.files import CHANGED_FILES, KnownFile, best_copy
from shotfind.engine.store.snapshot import Snapshot

_CACHED_RANKINGS = 256
_CHECK_ALL_AFTER = 3  # rankings in a row that may hold a changed file before every file is checked


class Searcher:
    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        self._snapshot = snapshot
        self._pipeline = Pipeline(snapshot, model)
        self._cached_rank = lru_cache(_CACHED_RANKINGS)(self._pipeline.rank)
        self.embed_detail = cached(embed_detail, snapshot, model)  # each hit on show is explained with the same one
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
        named = self._pipeline.names.paths(names) if (names := read_names(query.text).wanted) else set()

        def copies_of(video: int) -> list[KnownFile]:
            return sorted(snapshot.copies(video), key=lambda copy: copy.path not in named)

        for attempt in count():
            ranking = (self._cached_rank if cacheable else self._pipeline.rank)(query, top, changed)
            # Only the hits' files are checked. If one has changed, the query is ranked again without it.
            videos = snapshot.videos_at(ranking.rows[0]).tolist()
            checked = range(len(snapshot.video_ids)) if attempt == _CHECK_ALL_AFTER else set(videos)
            copies = {video: copy for video in checked if (copy := best_copy(copies_of(video), wanted))}
            if copies.keys() >= set(videos):
                break
            changed = self._changed[inside] = changed | (frozenset(checked) - copies.keys())
        notes = list(dict.fromkeys(ranking.explanation.notes))
        if changed:
            notes.append(CHANGED_FILES)
        hits = self._hits(ranking, [copies[video] for video in videos])
        meanings = tuple(dict.fromkeys(ranking.explanation.meanings))
        return Results(hits, bool(hits) and hits[0].weak, meanings, tuple(notes), ranking.ranked)

    def count(self, query: Query, most: int) -> int:
        """How many hits there are, up to `most`, without a look at their files or their lines."""
        return self._pipeline.count(query, most) if len(self._snapshot.video_ids) else 0

    def _hits(self, ranking: Ranking, copies: list[tuple[Path, bool]]) -> tuple[Hit, ...]:
        snapshot = self._snapshot
        columns = (
            snapshot.take(TIME, ranking.rows).T.tolist(),
            snapshot.scene_times(ranking.rows[0])[0].tolist(),
            snapshot.scene_times(ranking.rows[-1])[1].tolist(),
            ranking.scores.tolist(),
        )
        hits = [
            Hit(path, times[0], start, end, score, tuple(times), offline, weak=rank >= ranking.good)
            for rank, ((path, offline), times, start, end, score) in enumerate(zip(copies, *columns, strict=True))
        ]
        for number, mentions in enumerate(ranking.mentions):
            if any(mentions):
                rows = ranking.rows[:, number].tolist()
                hits[number] = self._with_words(hits[number], rows, mentions, ranking.is_lookup)
        distinct: dict[object, Hit] = {}
        for hit in hits:  # two subtitles of one sentence may both match
            distinct.setdefault((hit.video, hit.start, hit.end, hit.words or hit.time), hit)
        return tuple(distinct.values())

    def _with_words(
        self, hit: Hit, rows: list[int], mentions: Sequence[Mention | Named | None], is_lookup: bool
    ) -> Hit:
        """Steps that have a mention take their times from it.

        Where more than words was asked for, text on screen may last over many hits, and each keeps to its shot.
        """
        times, start, end = list(hit.steps), hit.start, hit.end
        for step, (row, mention) in reversed(list(enumerate(zip(rows, mentions, strict=True)))):
            if not (mention and (passage := mention.passage(self._snapshot.catalogue))):
                continue
            line, keeps_shot = passage.line, mention.kind == "written" and not is_lookup
            if step == 0:
                start = max(line.start, start) if keeps_shot else line.start
            if step == len(rows) - 1:
                end = min(line.end, end) if keeps_shot else line.end
            if not keeps_shot or row == mention.row:
                times[step] = max(passage.time, start if step == 0 else 0)
            hit = replace(hit, words=line.text, source=line.source, highlights=passage.positions, box=line.box)
        return replace(hit, time=times[0], steps=tuple(times), start=start, end=max(end, times[-1]))
