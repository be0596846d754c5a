"""Video-to-video search over one state of a library (LxTube §III)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.paths import path_matcher
from shotfind.engine.similar import graph
from shotfind.engine.similar.alignment import Alignment, Stretch
from shotfind.engine.similar.compilation import compile_pieces
from shotfind.engine.similar.neighbours import Criteria, Neighbours, Pairs, similarities, weighted
from shotfind.engine.similar.options import SimilarOptions
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.similar.results import Match, Pair, SimilarResults
from shotfind.engine.similar.segments.fill import without_fill
from shotfind.engine.similar.segments.seeds import WEIGHTS, Segments, best_first, untraced
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.files import CHANGED_FILES, best_copy
from shotfind.engine.store.snapshot import Rows, Snapshot

NEIGHBOURS = {"videos": 64, "compile": 256, "segments": 256}
SUMMARY_FRAMES = 256  # whole videos are compared by at most this many key-frames, evenly spread


class SimilarFinder:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def find(self, query: QueryVideo, options: SimilarOptions) -> SimilarResults:
        options = self._without_missing_motion(options)
        frames = query.frames_between(options.start, options.end)
        wanted = path_matcher(options.inside, self.snapshot.roots) if options.inside else lambda _: True
        allowed = self._allowed(query, wanted if options.inside else None)
        changed: set[int] = set()  # the videos that are passed over for that reason
        stretches = self._stretches(query, frames, allowed, options, changed)
        matches = self._matches(query, stretches, wanted, changed)
        shown = tuple(matches if options.mode == "compile" else islice(matches, options.top))
        return SimilarResults(shown, query, query.commonest_labels(frames), tuple(self._notes(frames, shown, changed)))

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.snapshot)

    def _stretches(
        self, query: QueryVideo, frames: Rows, allowed: NDArray[np.bool_], options: SimilarOptions, changed: set[int]
    ) -> Iterable[Stretch]:
        criteria = Criteria(allowed, options.weights, options.semantic, NEIGHBOURS[options.mode], options.top)
        if options.mode == "segments":
            return self._segments(query, replace(criteria, weights=WEIGHTS, semantic="embedding"), options)
        if options.mode == "videos":
            frames = frames[:: max(1, math.ceil(len(frames) / SUMMARY_FRAMES))]
        elif criteria.semantic == "concepts":  # a stand-in should also look like what it replaces
            criteria = replace(criteria, semantic="both")
        pairs = self._neighbours.pairs(query, frames, criteria)
        if options.mode == "compile":  # a piece that could not be shown would leave a hole
            changed.update(video for video in np.unique(pairs.videos) if not best_copy(self.snapshot.copies(video)))
            pairs = pairs[~np.isin(pairs.videos, list(changed))]
        if not len(pairs):
            return ()
        alignment = Alignment(self.snapshot, query)
        if options.mode == "compile":
            return compile_pieces(alignment, pairs, options.weights)
        return _whole_videos(alignment, pairs, frames, options)

    def _segments(self, query: QueryVideo, criteria: Criteria, options: SimilarOptions) -> list[Stretch]:
        """Best first. Where the query seems to have a blurred fill, it is also sought without that."""

        def traced(reading: QueryVideo, start: float, end: float) -> list[Stretch]:
            pairs = self._neighbours.pairs(reading, query.frames_between(start, end), criteria)
            return list(Segments(self.snapshot, reading, replace(options, start=start, end=end)).among(pairs))

        whole = options.start, options.end
        found = traced(query, *whole)
        if reading := without_fill(query, *whole):
            return best_first(found + traced(reading, *whole))
        for part in list(untraced(found, query, options)) if found else ():
            if reading := without_fill(query, *part):
                found += traced(reading, *part)
        return best_first(found)

    def _allowed(self, query: QueryVideo, wanted: Callable[[str], bool] | None) -> NDArray[np.bool_]:
        """The videos that may be results."""
        snapshot = self.snapshot
        allowed = snapshot.videos_named(wanted) if wanted else np.ones(len(snapshot.video_ids), bool)
        if query.stored:
            allowed[query.stored[1]] = False
        return allowed

    def _matches(
        self, query: QueryVideo, stretches: Iterable[Stretch], wanted: Callable[[str], bool], changed: set[int]
    ) -> Iterator[Match]:
        for pairs, score, start, end, query_start, query_end, unsure in stretches:
            if copy := best_copy(self.snapshot.copies(int(pairs.videos[0])), wanted):
                times = query.times[pairs.frames], self.snapshot.take(TIME, pairs.rows)
                listed = map(Pair._make, np.vstack([*times, similarities(pairs.cosines)]).T.tolist())
                spans = float(start), float(end), float(query_start), float(query_end)
                yield Match(copy[0], float(score), *spans, tuple(listed), offline=copy[1], unsure=unsure)
            else:
                changed.add(int(pairs.videos[0]))

    def _without_missing_motion(self, options: SimilarOptions) -> SimilarOptions:
        if self.snapshot.recipe["sampling"]["motion"]:
            return options
        if options.weights.shares[-1] == 1:
            raise ShotfindError("the library was indexed without motion: give another descriptor some weight")
        return replace(options, weights=replace(options.weights, motion=0))

    def _notes(self, frames: Rows, matches: Iterable[Match], changed: set[int]) -> Iterator[str]:
        if changed:
            yield CHANGED_FILES
        if any(match.unsure for match in matches):
            yield "an unsure segment is still or only drifts: it may show another moment, or another recording"
        if not len(frames):
            yield "the video shows only blank frames there"
        if not self.snapshot.is_filled(EMBEDDING_SCALE):
            yield "the model has not reached every video yet: those are compared by their pixels alone"


def _whole_videos(alignment: Alignment, pairs: Pairs, frames: Rows, options: SimilarOptions) -> Iterator[Stretch]:
    """Best first, and then by path. Scores are divided by the query's length, so a graph's is at most 1."""
    steps, scores = np.searchsorted(frames, pairs.frames), weighted(pairs.cosines, options.weights).astype(float)
    if options.algorithm == "sum":
        videos, totals = graph.weighted_sum(pairs.videos, scores)
    else:
        paths = graph.base_paths if options.algorithm == "base-graph" else graph.next_neighbour_paths
        videos, totals = paths(pairs.videos, steps, scores, len(frames))
    totals = np.round(totals / len(frames), 6)  # equal footage ties, whatever the order of the additions
    best = pairs[graph.best_pairs(pairs.videos, steps, scores)]
    for index in np.lexsort((alignment.snapshot.path_order[videos], -totals)):
        yield alignment.enclosing(best[best.videos == videos[index]], totals[index])
