"""Stretches of the query that the library also holds (LxTube §IV.A, fig. 10).

As in the paper, a segment joins consecutive neighbours of consecutive key-frames, here with a tolerance for
gaps. Since the nearest neighbours of any clip form some such run, each is then checked to be a true copy.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from shotfind.engine.descriptors import thumbnail
from shotfind.engine.similar import geometry
from shotfind.engine.similar.alignment import Alignment, Stretch
from shotfind.engine.similar.neighbours import Pairs
from shotfind.engine.similar.options import SimilarOptions, Weights
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.columns import BLANK

WEIGHTS = Weights(color=0, texture=0.6, semantic=0.4, motion=0)  # colour does not survive a new grade
# The least `sameness` for a pair to join a run, for a run to be checked, and for a run to pass without a check.
FAINT, LIKELY, CERTAIN = 0.2, 0.3, 0.55
CERTAIN_TEXTURE = 0.45  # other takes of one subject come close in meaning, but stay below 0.35 in texture
REPEAT = 0.9  # a second stretch of the same video counts too, if its fit is this share of the best's
CHECKED_PAIRS = 4
MAX_FAILURES = 12  # runs that may fail their check in a row, and one more for every ten query key-frames
_ROUNDING = 0.1  # seconds; key-frames fall on frames, not exactly on the interval


def segments(alignment: Alignment, pairs: Pairs, options: SimilarOptions) -> Iterator[Stretch]:
    """Best first. The score is the length in seconds times the mean sameness."""
    candidates = _best_offsets(alignment, list(_runs(alignment, pairs[sameness(pairs) >= FAINT], options)))
    stretches = [
        alignment.at_one_offset(run, float(sameness(run) @ alignment.durations[run.frames])) for run in candidates
    ]
    check, failures = _CopyCheck(alignment), 0
    for stretch in sorted(stretches, key=lambda stretch: -stretch.score):
        if check.passes(stretch.pairs):
            failures = 0
            yield stretch
        elif (failures := failures + 1) > MAX_FAILURES + len(alignment.durations) // 10:
            return


def sameness(pairs: Pairs) -> Floats:
    """The mean of the cosines of texture and meaning; texture alone where the model has not run."""
    _, texture, semantic, _ = pairs.cosines
    mean: Floats = np.where(semantic == 0, texture, (texture + semantic) / 2)
    return mean


def _fit(run: Pairs) -> float:
    """How well the offset is chosen. Meaning hardly changes within a scene, but texture and motion do."""
    _, texture, _, motion = run.cosines
    return float((2 * texture + motion).sum())


def _runs(alignment: Alignment, pairs: Pairs, options: SimilarOptions) -> Iterator[Pairs]:
    """The likely runs along each diagonal. Blank key-frames count neither as a gap nor towards the length."""
    if not len(pairs):
        return
    durations = alignment.durations * ~alignment.query.columns[BLANK.name]
    ends = np.cumsum(durations)
    starts = ends - durations
    diagonals = alignment.diagonals(pairs)
    order = np.lexsort((-sameness(pairs), pairs.frames, diagonals))
    order = order[np.append(True, np.diff(pairs.frames[order]) | np.diff(diagonals[order]) != 0)]  # best of each frame
    pairs, diagonals = pairs[order], diagonals[order]
    gaps = starts[pairs.frames[1:]] - ends[pairs.frames[:-1]]
    firsts = np.flatnonzero(np.append(True, (np.diff(diagonals) != 0) | (gaps > options.max_gap + _ROUNDING)))
    stops = np.append(firsts[1:], len(pairs))
    shortest = options.min_seconds - _ROUNDING
    promising = ends[pairs.frames[stops - 1]] - starts[pairs.frames[firsts]] >= shortest
    promising &= np.maximum.reduceat(sameness(pairs), firsts) >= LIKELY
    for first, stop in zip(firsts[promising], stops[promising], strict=True):
        run = _trimmed(pairs[first:stop])
        length = ends[run.frames[-1]] - starts[run.frames[0]]
        if length >= shortest and sameness(run).mean() >= LIKELY:
            yield run


def _trimmed(run: Pairs) -> Pairs:
    """Without the weak pairs at its ends, which are the footage around a copy."""
    strengths = sameness(run)
    strong = np.flatnonzero(strengths >= np.sort(strengths)[len(run) * 3 // 4] / 2)
    return run[strong[0] : strong[-1] + 1]


def _best_offsets(alignment: Alignment, runs: list[Pairs]) -> list[Pairs]:
    """A slow scene matches itself at many offsets. Keep the best, and true repeats in other scenes."""
    kept: dict[int, list[Pairs]] = defaultdict(list)

    def scenes(run: Pairs) -> range:
        first, last = alignment.snapshot.scenes_at(run.rows[[0, -1]])
        return range(first, last + 1)

    def hides(better: Pairs, run: Pairs) -> bool:
        shared = min(better.frames[-1], run.frames[-1]) - max(better.frames[0], run.frames[0]) + 1
        if 2 * shared <= run.frames[-1] - run.frames[0] + 1:
            return False
        return _fit(run) < REPEAT * _fit(better) or not set(scenes(run)).isdisjoint(scenes(better))

    for run in sorted(runs, key=_fit, reverse=True):
        rivals = kept[int(run.videos[0])]
        if not any(hides(better, run) for better in rivals):
            rivals.append(run)
    return [run for rivals in kept.values() for run in rivals]


class _CopyCheck:
    def __init__(self, alignment: Alignment) -> None:
        self._snapshot = alignment.snapshot
        self._query_points = lru_cache(256)(partial(_query_points, alignment.query))

    def passes(self, run: Pairs) -> bool:
        """Dark, smooth or fast footage has few points to check, so very close descriptors are enough."""
        strengths = sameness(run)
        if strengths.mean() >= CERTAIN and run.cosines[1].mean() >= CERTAIN_TEXTURE:
            return True
        best = run[np.argsort(-strengths)[:CHECKED_PAIRS]]
        return any(map(self._same_footage, best.frames.tolist(), best.rows.tolist()))

    def _same_footage(self, frame: int, row: int) -> bool:
        stored = geometry.points(thumbnail.decode(self._snapshot.thumbnail(row)))
        return geometry.same_footage(self._query_points(frame), stored)


def _query_points(query: QueryVideo, frame: int) -> geometry.Points:
    return geometry.points(query.thumbnail(query.times[frame]))
