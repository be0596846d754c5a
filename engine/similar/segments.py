"""Stretches of the query that the library also holds (LxTube §IV.A, fig. 10).

As in the paper, a segment joins consecutive neighbours of consecutive key-frames, here with a tolerance for
gaps. Since the nearest neighbours of any clip form some such run, each is then checked to be a true copy.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from shotfind.engine.descriptors import thumbnail
from shotfind.engine.similar import geometry
from shotfind.engine.similar.alignment import Alignment, Stretch
from shotfind.engine.similar.neighbours import Links
from shotfind.engine.similar.options import SimilarOptions, Weights
from shotfind.engine.similar.space import Floats

WEIGHTS = Weights(color=0, texture=0.6, semantic=0.4, motion=0)  # colour does not survive a new grade
# Of `sameness`: for a link to count, for a run to be checked, and for it to need no check.
FAINT, LIKELY, CERTAIN = 0.2, 0.3, 0.55
CERTAIN_TEXTURE = 0.45  # other takes of one subject come close in meaning, but stay below 0.35 in texture
REPEAT = 0.9  # another place in the same video counts too, if it fits this well beside the best
CHECKED_PAIRS = 4
PATIENCE = 12  # runs that may fail their check in a row, and one more for every ten query key-frames
_ROUNDING = 0.1  # seconds; key-frames fall on frames, not exactly on the interval


def segments(alignment: Alignment, links: Links, options: SimilarOptions) -> Iterator[Stretch]:
    """Best first. The score is the length in seconds times the mean sameness."""
    candidates = _best_offsets(alignment, list(_runs(alignment, links[sameness(links) >= FAINT], options)))
    stretches = [alignment.in_step(run, float(sameness(run) @ alignment.holds[run.frames])) for run in candidates]
    check, failures = _CopyCheck(alignment), 0
    for stretch in sorted(stretches, key=lambda stretch: -stretch.score):
        if check.passes(stretch.links):
            failures = 0
            yield stretch
        elif (failures := failures + 1) > PATIENCE + len(alignment.holds) // 10:
            return


def sameness(links: Links) -> Floats:
    """The mean of the cosines of texture and meaning; texture alone where the model has not run."""
    _, texture, semantic, _ = links.cosines
    mean: Floats = np.where(semantic == 0, texture, (texture + semantic) / 2)
    return mean


def _fit(run: Links) -> float:
    """How well the offset is chosen. Meaning hardly changes within a scene, but texture and motion do."""
    _, texture, _, motion = run.cosines
    return float((2 * texture + motion).sum())


def _runs(alignment: Alignment, links: Links, options: SimilarOptions) -> Iterator[Links]:
    """The likely runs along each diagonal. Blank key-frames count neither as a gap nor towards the length."""
    if not len(links):
        return
    holds = alignment.holds * ~alignment.query.columns["blank"]
    ends = np.cumsum(holds)
    starts = ends - holds
    diagonals = alignment.diagonals(links)
    order = np.lexsort((-sameness(links), links.frames, diagonals))
    order = order[np.append(True, np.diff(links.frames[order]) | np.diff(diagonals[order]) != 0)]  # one a frame
    links, diagonals = links[order], diagonals[order]
    gaps = starts[links.frames[1:]] - ends[links.frames[:-1]]
    firsts = np.flatnonzero(np.append(True, (np.diff(diagonals) != 0) | (gaps > options.max_gap + _ROUNDING)))
    stops = np.append(firsts[1:], len(links))
    shortest = options.min_seconds - _ROUNDING
    promising = ends[links.frames[stops - 1]] - starts[links.frames[firsts]] >= shortest
    promising &= np.maximum.reduceat(sameness(links), firsts) >= LIKELY
    for first, stop in zip(firsts[promising], stops[promising], strict=True):
        run = _trimmed(links[first:stop])
        length = ends[run.frames[-1]] - starts[run.frames[0]]
        if length >= shortest and sameness(run).mean() >= LIKELY:
            yield run


def _trimmed(run: Links) -> Links:
    """Without the weak links at its ends, which are the footage around a copy."""
    strengths = sameness(run)
    strong = np.flatnonzero(strengths >= np.sort(strengths)[len(run) * 3 // 4] / 2)
    return run[strong[0] : strong[-1] + 1]


def _best_offsets(alignment: Alignment, runs: list[Links]) -> list[Links]:
    """A slow scene matches itself at many offsets. Keep the best, and true repeats in other scenes."""
    kept: dict[int, list[Links]] = defaultdict(list)

    def scenes(run: Links) -> range:
        first, last = alignment.snapshot.scenes_at(run.rows[[0, -1]])
        return range(first, last + 1)

    def hides(better: Links, run: Links) -> bool:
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
        self._snapshot, self._query = alignment.snapshot, alignment.query
        self._query_points = lru_cache(256)(self._points_of_query)

    def passes(self, run: Links) -> bool:
        """Dark, smooth or fast footage has few points to check, so very close descriptors are enough."""
        strengths = sameness(run)
        if strengths.mean() >= CERTAIN and run.cosines[1].mean() >= CERTAIN_TEXTURE:
            return True
        best = run[np.argsort(-strengths)[:CHECKED_PAIRS]]
        return any(map(self._same_footage, best.frames.tolist(), best.rows.tolist()))

    def _same_footage(self, frame: int, row: int) -> bool:
        stored = geometry.points(thumbnail.decode(self._snapshot.thumbnail(row)))
        return geometry.same_footage(self._query_points(frame), stored)

    def _points_of_query(self, frame: int) -> geometry.Points:
        return geometry.points(self._query.thumbnail(self._query.times[frame]))
