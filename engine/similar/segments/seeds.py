"""Stretches of the query that the library also holds (LxTube §IV.A, fig. 10).

The paper joins consecutive neighbours of consecutive key-frames. Since the nearest neighbours of any clip form
some such run, here they only say where to look, and the pixels say whether it is a copy and where it ends.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from shotfind.engine.similar.alignment import Seconds, Stretch
from shotfind.engine.similar.neighbours import Pairs
from shotfind.engine.similar.options import SimilarOptions, Weights
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.similar.segments.tracking import Copy, Line, Tracker
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.columns import BLANK, TIME, nearest
from shotfind.engine.store.snapshot import Snapshot

WEIGHTS = Weights(color=0, texture=0.5, semantic=0.5, motion=0)  # colour does not survive a new grade
# The least `sameness` around a pair for it to be a seed, and the same where the query has a source already.
LIKELY, LIKELY_AGAIN = 0.28, 0.42
# Other footage, but for text, never comes this close. Such a seed lowers the bar for the pixels to this share.
CLOSE, CLOSE_TEXTURE, CLOSE_BAR = 0.6, 0.45, 0.7
REPEAT = 0.97  # a second stretch of the same video counts too, if it agrees this nearly as well as the best
SNAP = 0.5  # seconds from a cut within which a segment's end is taken to be that cut
# Seeds that may fail in a row, in one video and in all. Every ten seconds of the query allow one more.
VIDEO_FAILURES, FAILURES = 3, 10
_AROUND = 3.5  # seconds on each side of a seed, whose pairs suggest offsets
_OFFSETS = 3  # of those, the likeliest that are tried
_CANDIDATES = 64  # a seed's nearest rows in one video, around which the copy is looked for
_ROUNDING = 0.25  # seconds; the ends of a copy fall on the query's samples


def sameness(pairs: Pairs) -> Floats:
    """The mean of the cosines of texture and meaning; texture alone where the model has not run."""
    _, texture, semantic, _ = pairs.cosines
    mean: Floats = np.where(semantic == 0, texture, (texture + semantic) / 2)
    return mean


def best_first(stretches: list[Stretch]) -> list[Stretch]:
    """Of two that trace most of the same seconds to the same place, only the better stays."""

    def repeats(one: Stretch, better: Stretch) -> bool:
        in_query = min(one.query_end, better.query_end) - max(one.query_start, better.query_start)
        in_video = min(one.end, better.end) - max(one.start, better.start)
        return 2 * in_query > one.query_end - one.query_start and in_video > 0

    ranked = sorted(stretches, key=lambda stretch: -stretch.score)
    kept: dict[int, list[Stretch]] = defaultdict(list)
    best = []
    for stretch in ranked:
        rivals = kept[int(stretch.pairs.videos[0])]
        if not any(repeats(stretch, rival) for rival in rivals):
            rivals.append(stretch)
            best.append(stretch)
    return best


def untraced(stretches: list[Stretch], query: QueryVideo, options: SimilarOptions) -> Iterator[tuple[float, float]]:
    """The parts of the query that are left, and are long enough to hold another segment."""
    start, last = options.start, min(options.end, query.duration)
    for end, next_start in [*sorted((one.query_start, one.query_end) for one in stretches), (last, last)]:
        if end - start >= max(options.min_seconds, 1):
            yield start, end
        start = max(start, next_start)


class Segments:
    def __init__(self, snapshot: Snapshot, query: QueryVideo, options: SimilarOptions) -> None:
        self._snapshot, self._query, self._options = snapshot, query, options
        self._span = max(options.start, float(query.times[0])), min(options.end, float(query.ends[-1]))
        self._tracker = Tracker(snapshot, query, self._span, options.max_gap)
        self._patience = (self._span[1] - self._span[0]) // 10
        self._failures = 0
        self._least = np.full(len(query.times), LIKELY)

    def among(self, pairs: Pairs) -> Iterator[Stretch]:
        """In no order, from at most `top` videos. The score is the seconds times the pixels' agreement."""
        wanted = self._options.top
        for of_video in self._likely_videos(pairs):
            copies = self._copies(of_video)
            yield from (self._stretch(copy, of_video) for copy in copies)
            for copy in copies:
                self._least[(self._query.ends > copy.start) & (self._query.times < copy.end)] = LIKELY_AGAIN
            wanted -= bool(copies)
            if not wanted or self._failures > FAILURES + self._patience:
                return

    def _likely_videos(self, pairs: Pairs) -> list[Pairs]:
        """Each video's pairs, in the query's order. First come those with the most footage that is likely."""
        pairs = pairs[np.isin(pairs.videos, pairs.videos[sameness(pairs) >= LIKELY])]
        pairs = pairs[np.argsort(pairs.videos, kind="stable")]
        parts = np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(pairs.videos)) + 1)
        videos = [pairs[part] for part in parts if len(part)]
        return sorted(videos, key=lambda video: -np.square((self._best_by_frame(video) - LIKELY).clip(0)).sum())

    def _best_by_frame(self, pairs: Pairs) -> Floats:
        best = np.zeros(len(self._query.times), np.float32)
        np.maximum.at(best, pairs.frames, sameness(pairs))
        return best

    def _copies(self, pairs: Pairs) -> list[Copy]:
        """Tries the likeliest pair of one video that no copy or failure accounts for, and so on."""
        best, strengths = self._best_by_frame(pairs), sameness(pairs)
        around = np.convolve(np.pad(best, 1, "reflect"), np.ones(3) / 3, "valid")
        promise = (strengths + around[pairs.frames]) / 2
        times, scenes = self._query.times[pairs.frames], self._snapshot.scenes_at(pairs.rows)
        free, untried = np.ones(len(pairs), bool), promise >= self._least[pairs.frames]
        copies: list[Copy] = []
        failures = 0
        for seed in np.argsort(-promise, kind="stable").tolist():
            if failures >= VIDEO_FAILURES + self._patience:
                break
            if not (free[seed] and untried[seed]):
                continue
            time = float(times[seed])
            near = _within(times, time - _AROUND, time + _AROUND)
            copy = self._copy_at(time, pairs[near][free[near]])
            untried[_within(times, time - 0.5, time + 0.5)] = False
            if copy is None or self._shown_seconds(copy) < self._options.min_seconds - _ROUNDING:
                failures, self._failures = failures + 1, self._failures + 1
                continue
            inside = slice(*times.searchsorted([copy.start - _ROUNDING, copy.end]))
            same_scenes = np.isin(scenes[inside], self._scenes(copy))
            free[inside] &= ~same_scenes & (strengths[inside] >= 0.9 * best[pairs.frames[inside]])
            if any(self._hides(other, copy) for other in copies):
                failures += 1
            else:
                copies = [other for other in copies if not self._hides(copy, other)] + [copy]
                failures = self._failures = 0
        return copies

    def _copy_at(self, time: float, pairs: Pairs) -> Copy | None:
        pairs = pairs[np.argsort(-sameness(pairs))]
        query_times = self._query.times[pairs.frames]
        offsets = np.rint(self._snapshot.take(TIME, pairs.rows) - query_times)
        _, strongest, lines = np.unique(offsets, return_index=True, return_inverse=True)
        _, texture, _, motion = pairs.cosines  # meaning hardly changes within a scene, but these do
        likeliest = strongest[np.argsort(-np.bincount(lines, 2 * texture + motion))[:_OFFSETS]]
        chosen = dict.fromkeys([np.argmax(query_times == time), *likeliest])
        seeds = [(float(query_times[pair]), int(pairs.rows[pair])) for pair in chosen]
        candidates = list(dict.fromkeys([*(row for _, row in seeds), *pairs.rows]))[:_CANDIDATES]
        video, times = pairs.videos[0], self._snapshot.column(TIME)
        rows = np.add.outer(candidates, np.arange(-8, 9))
        rows = rows.clip(self._snapshot.first_rows[video], self._snapshot.end_rows[video] - 1)
        near = np.unique(rows[np.abs(times[rows] - times[candidates, None]) < 6])
        is_close = sameness(pairs)[0] >= CLOSE and texture[0] >= CLOSE_TEXTURE
        return self._tracker.copy_at(time, seeds, near, CLOSE_BAR if is_close else 1)

    def _hides(self, better: Copy, copy: Copy) -> bool:
        """A slow scene matches itself at many offsets. Only the best counts, and true repeats in other scenes."""
        shared = min(better.end, copy.end) - max(better.start, copy.start)
        if 2 * shared <= copy.end - copy.start or _score(better) < _score(copy):
            return False
        return copy.agreement < REPEAT * better.agreement or not set(self._scenes(copy)).isdisjoint(
            self._scenes(better)
        )

    def _scenes(self, copy: Copy) -> range:
        first, last = self._snapshot.scenes_at(np.array([copy.anchors[0].row, copy.anchors[-1].row]))
        return range(first, last + 1)

    def _shown_seconds(self, copy: Copy) -> float:
        """Without the blank frames."""
        query = self._query
        overlaps = np.minimum(query.ends, copy.end) - np.maximum(query.times, copy.start)
        return float(overlaps.clip(0) @ ~query.columns[BLANK.name])

    def _stretch(self, copy: Copy, pairs: Pairs) -> Stretch:
        line = copy.line
        if abs(line.speed - 1) * (copy.end - copy.start) <= self._tracker.step:  # too little to tell
            middle = (copy.start + copy.end) / 2
            line = Line(line.in_source(middle) - middle, 1)
        start, end = self._snapped(line.in_source(copy.start), line.in_source(copy.end), int(pairs.videos[0]))
        query_start, query_end = np.clip([line.in_query(start), line.in_query(end)], *self._span)
        return Stretch(self._pairs_along(copy, pairs), _score(copy), start, end, query_start, query_end, copy.unsure)

    def _snapped(self, start: float, end: float, video: int) -> tuple[float, float]:
        """Each end moves to the start or the end of a scene, if one is near."""
        snapshot = self._snapshot
        bounds = snapshot.scene_starts.searchsorted([snapshot.first_rows[video], snapshot.end_rows[video]])
        starts, ends = snapshot.scene_times(snapshot.scene_starts[slice(*bounds)])
        reach = min(max(SNAP, self._tracker.step), (end - start) / 3)
        first, last = float(starts[nearest(starts, start)]), float(ends[nearest(ends, end)])
        start, end = first if abs(first - start) <= reach else start, last if abs(last - end) <= reach else end
        return max(start, 0), min(end, float(ends[-1]))

    def _pairs_along(self, copy: Copy, pairs: Pairs) -> Pairs:
        """For each key-frame of the query in the copy, the pair that lies nearest to its line."""
        frames = self._query.times.searchsorted([copy.start - _ROUNDING, copy.end])
        inside = pairs[slice(*pairs.frames.searchsorted(frames))]
        pairs = inside if len(inside) else pairs
        times = self._query.times[pairs.frames]
        outside = np.maximum(copy.start - _ROUNDING - times, times - copy.end + 0.01).clip(0)
        misses = np.abs(self._snapshot.take(TIME, pairs.rows) - copy.line.in_source(0) - copy.line.speed * times)
        order = np.lexsort((misses, pairs.frames))
        order = order[outside[order] == outside.min()]
        return pairs[order[np.unique(pairs.frames[order], return_index=True)[1]]]


def _within(times: Seconds, first: float, last: float) -> slice:
    """Of rising times. Work on an hour's pairs for each seed would grow with the square of the query's length."""
    return slice(times.searchsorted(first), times.searchsorted(last, "right"))


def _score(copy: Copy) -> float:
    return (copy.end - copy.start) * copy.agreement
