"""From one likely pair of key-frames to the whole copy around it: its crop, offset, speed and ends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.similar.segments.anchors import MATCHING, Anchor, AnchorFinder
from shotfind.engine.similar.segments.evidence import MOST, Evidence
from shotfind.engine.similar.segments.geometry import Transform, same_zoom
from shotfind.engine.store.columns import BLANK, TIME, nearest, nearest_each
from shotfind.engine.store.snapshot import Rows, Snapshot

SPEEDS = 1.25 ** np.linspace(-1, 1, 13)
_LUCK = 0.3  # by which a lone anchor must exceed that agreement
_WINDOW = 4.0  # seconds on each side of the seed, by which a copy is placed
_OTHER_SPEED = 0.97  # a line at another speed must fit this much better
_WEAK, _SURE = 0.4, 0.8  # fits along a line: too poor to improve, and so good that no other seed is tried
_SHIFTS = 4  # samples each way whose crops may be tried
_SCENES = 2  # that place a copy by their cut, though nothing moves
_CUT = 0.2  # the likeness of two samples across a cut, at most


class Line(NamedTuple):
    """When the source shows what the query does."""

    offset: float
    speed: float

    def in_source(self, time: float) -> float:
        return self.offset + self.speed * time

    def in_query(self, time: float) -> float:
        return (time - self.offset) / self.speed


@dataclass(frozen=True)
class Copy:
    line: Line
    anchors: list[Anchor]
    start: float  # in the query
    end: float
    unsure: bool  # nothing that moves, and no cut, shows that it is this recording and this moment

    @property
    def agreement(self) -> float:
        return float(np.mean([anchor.agreement for anchor in self.anchors]))


class _Placing(NamedTuple):
    line: Line
    transform: Transform
    fit: float  # the root of its mean along the line


class Tracker:
    def __init__(self, snapshot: Snapshot, query: QueryVideo, span: tuple[float, float], max_gap: float) -> None:
        self._snapshot, self._query, self._span, self._max_gap = snapshot, query, span, max_gap
        self._anchor_finder = AnchorFinder(snapshot, query.samples)
        self._times, self._row_times, self.step = query.samples.times, snapshot.column(TIME), self._anchor_finder.step

    def copy_at(self, time: float, seeds: Sequence[tuple[float, int]], rows: Rows, bar: float) -> Copy | None:
        """The copy that holds that time of the query and lies among `rows`.

        Each seed, a time in the query and a row, suggests a crop. In a pan, a wrong moment with a shifted crop
        agrees nearly as well as the right one, so the crop that holds best over the next seconds is taken.
        `bar` is the share of the usual agreement that the copy must reach.
        """
        best: _Placing | None = None
        for number, (seed_time, row) in enumerate(seeds):
            anchor = self._anchor_finder.registered(seed_time, 0.5, row)
            if anchor.agreement >= MATCHING * anchor.needed:
                placing = self._placed(time, rows, anchor.transform)
                best = placing if best is None or placing.fit > best.fit else best
            if (best is None and number > 0) or (best and best.fit >= _SURE):
                break
        if best is None:
            return None
        video = int(self._snapshot.videos_at(rows[:1])[0])
        best = self._improved(best, time, rows, video)
        copy = self._followed(best, time, video, bar)
        if copy is None or best.fit >= _SURE:
            return copy
        # A seed near one end of a copy places it badly, so try again from further in.
        inner = float(np.clip((copy.start + copy.end) / 2, time - _WINDOW / 2, time + _WINDOW / 2))
        if abs(inner - time) < 1:
            return copy
        before = self._placed(inner, rows, best.transform)
        better = self._improved(before, inner, rows, video)
        return copy if better is before else self._followed(better, inner, video, bar) or copy

    def _improved(self, best: _Placing, time: float, rows: Rows, video: int) -> _Placing:
        """Tries the crop of the moment that was found, then those of earlier and later ones while they gain."""
        if best.fit < _WEAK:
            return best
        row = self._snapshot.row_at(video, best.line.in_source(time))
        moment = best.line.in_query(self._row_times[row])
        for shifts in (range(1), range(1, _SHIFTS + 1), range(-1, -_SHIFTS - 1, -1)):
            for shift in shifts:
                transform = self._anchor_finder.registered(moment + shift * self.step, 0, row).transform
                if np.abs(transform - best.transform)[:, 2].max() < 0.5:  # pixels; the camera stands still
                    break
                placing = self._placed(time, rows, transform)
                if placing.fit <= best.fit:
                    break
                best = placing
        return best

    def _placed(self, time: float, rows: Rows, transform: Transform) -> _Placing:
        """Of the lines that put one of `rows` near that time, the one that agrees best."""
        samples = self._anchor_finder.samples_near(time, _WINDOW + 0.5)
        times, row_times = self._times[samples], self._row_times[rows]
        table = self._anchor_finder.compared(samples, rows.tolist(), transform)[1]
        moments = time + np.arange(-_WINDOW, _WINDOW + 0.5, 0.5)
        moments = moments[(moments >= self._span[0]) & (moments < self._span[1]) | (moments == time)]
        pivots = np.add.outer(row_times, time - self._times[self._anchor_finder.samples_near(time, 0.6)]).ravel()
        pivots = np.union1d(pivots, pivots + min(self.step, 0.2) / 2)  # the source's times for `time`
        speeds = SPEEDS[:, None, None]
        wanted = pivots[:, None] + speeds * (moments - time)  # (speeds, pivots, moments)
        shown = nearest_each(row_times, wanted)
        when = time + (row_times[shown] - pivots[:, None]) / speeds
        sampled = nearest_each(times, when)
        scores = table[sampled, shown] * (1 - 0.05 * np.abs(times[sampled] - when) / self.step).clip(0)
        spacing = np.percentile(np.diff(row_times), 80) if len(rows) > 1 else np.inf
        scores *= np.abs(row_times[shown] - wanted) <= spacing  # else the line has left the rows
        totals = scores.sum(axis=2) * np.where(np.isclose(SPEEDS, 1), 1, _OTHER_SPEED)[:, None]
        speed, pivot = np.unravel_index(totals.argmax(), totals.shape)
        line = Line(float(pivots[pivot] - SPEEDS[speed] * time), float(SPEEDS[speed]))
        return _Placing(line, transform, float(np.sqrt(totals.max() / len(moments))))

    def _followed(self, placing: _Placing, time: float, video: int, bar: float) -> Copy | None:
        """Goes both ways along the line while the pictures agree, and corrects the line as it goes."""
        line, transform, _ = placing
        first, end = int(self._snapshot.first_rows[video]), int(self._snapshot.end_rows[video])
        middle, fit = self._snapshot.row_at(video, line.in_source(time)), _LineFit(line, time)
        later = list(self._anchors(range(middle, end), fit, transform))
        earlier = list(self._anchors(range(middle - 1, first - 1, -1), fit, transform))
        anchors, unsure = self._confirmed(earlier[::-1] + later, middle, transform)
        if not anchors:
            return None
        better_half = sorted(anchor.agreement / anchor.needed for anchor in anchors)[len(anchors) // 2 :]
        if np.mean(better_half) < bar + _LUCK / len(anchors):
            return None
        line = fit.line
        start, stop = line.in_query(0), line.in_query(self._snapshot.durations[video])
        if anchors[0].row > first:
            start = self._edge(anchors[0].sample, line.in_query(self._row_times[anchors[0].row - 1]))
        if anchors[-1].row + 1 < end:
            stop = self._edge(anchors[-1].sample, line.in_query(self._row_times[anchors[-1].row + 1]))
        return Copy(line, anchors, max(start, self._span[0]), min(stop, self._span[1]), unsure)

    def _confirmed(self, anchors: list[Anchor], middle: int, transform: Transform) -> tuple[list[Anchor], bool]:
        """Those around the row `middle`, up to where the source moves otherwise. Also whether they are unsure."""
        kept: list[Anchor] = []
        verdicts: list[Evidence] = []
        for part in self._parts(anchors):
            if (verdict := self._anchor_finder.evidence(part, transform)) != "other":
                kept += part
                verdicts.append(verdict)
            elif part[-1].row < middle:
                kept, verdicts = [], []
            elif part[0].row > middle:
                break
            else:
                return [], True
        return kept, "same" not in verdicts and len({self._scene(anchor) for anchor in kept}) < _SCENES

    def _parts(self, anchors: list[Anchor]) -> Iterator[list[Anchor]]:
        """Each scene's, in runs of about equal length."""
        for _, group in groupby(anchors, self._scene):
            scene = list(group)
            for numbers in np.array_split(range(len(scene)), -(-len(scene) // MOST)):
                yield [scene[number] for number in numbers]

    def _scene(self, anchor: Anchor) -> int:
        return int(self._snapshot.scenes_at(np.array(anchor.row)))

    def _anchors(self, rows: range, fit: _LineFit, transform: Transform) -> Iterator[Anchor]:
        """Blank key-frames are no anchors, and do not count as a gap."""
        gap = 0.0
        for row in rows:
            time = fit.line.in_query(self._row_times[row])
            if not self._is_inside(time) and row != rows.start:
                return
            if not self._is_inside(time) or self._snapshot.column(BLANK)[row]:
                continue
            anchor, sureness = self._anchor_finder.best_anchor(
                self._anchor_finder.samples_near(time, max(0.3, self.step)), time, row, transform
            )
            shown_at = self._times[anchor.sample]
            if anchor.agreement < anchor.needed:  # the camera may have moved between the sample and the key-frame
                moved = self._anchor_finder.registered(time, self.step / 2, row)
                if moved.agreement > max(anchor.agreement, 0.8 * moved.needed) and same_zoom(
                    moved.transform, transform
                ):
                    anchor = moved
            if self._anchor_finder.holds(anchor):
                gap = 0
                fit.add(shown_at, self._row_times[row], sureness)
                yield anchor
            elif (gap := gap + self._stands_for(row)) > self._max_gap + 0.1:
                return

    def _is_inside(self, time: float) -> bool:
        return self._span[0] - self.step / 2 <= time < self._span[1]

    def _stands_for(self, row: int) -> float:
        """Seconds, of which rows that lie close together have fewer each."""
        around = self._row_times[max(row - 1, 0) : row + 2]
        gaps = np.diff(around)
        return float(gaps[gaps > 0].mean()) if (gaps > 0).any() else 0

    def _edge(self, sample: int, limit: float) -> float:
        """Where the query changes most between a copy's outermost sample and the time of the next key-frame.

        If that key-frame lies beyond the query, nothing speaks against it, and only a plain cut ends the copy.
        """
        first, last = sorted([sample, nearest(self._times, limit)])
        likenesses = [self._anchor_finder.likeness(one, one + 1) for one in range(first, last)]
        if not likenesses or (not self._is_inside(limit) and min(likenesses) > _CUT):
            return limit
        return float(self._times[first + int(np.argmin(likenesses)) + 1])


class _LineFit:
    """Least squares through the anchors so far, which starts from the line that placed the copy."""

    def __init__(self, line: Line, time: float) -> None:
        self._sums, self._origin = np.zeros((2, 3)), time
        for moment in (time - _WINDOW, time + _WINDOW):
            self.add(moment, line.in_source(moment), 1)

    def add(self, query_time: float, source_time: float, weight: float) -> None:
        since = query_time - self._origin
        self._sums += weight * np.outer([1, since], [1, since, source_time])

    @property
    def line(self) -> Line:
        at_origin, speed = np.linalg.solve(self._sums[:, :2], self._sums[:, 2]).tolist()
        return Line(at_origin - speed * self._origin, speed)
