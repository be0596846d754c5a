"""All the stretches that a library holds twice, in one pass over its videos."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from shotfind.engine.duplicates.candidates import Candidates, Descriptors, Seed
from shotfind.engine.duplicates.following import Follower, Stretch
from shotfind.engine.duplicates.inspection import Inspector
from shotfind.engine.duplicates.overlay import Overlay, Thumbnails
from shotfind.engine.duplicates.proof import Doubt, Proof, Prover
from shotfind.engine.duplicates.windows import window_at
from shotfind.engine.store.snapshot import Rows, Snapshot

SHORTEST = 2.5  # seconds
# Footage with this many other places is common. Each further place is paired with one of them, and is not kept.
PARTNERS = 3
# Seeds that may fail around one key-frame, and the promise that is worth decoding. A video's own scenes are alike
# far more often than they are repeats.
TRIES_ELSEWHERE, PROMISING_ELSEWHERE = 4, -0.1
TRIES_WITHIN, PROMISING_WITHIN = 2, 0.25
LIKELY_COPY = 0.6  # the promise that is decoded at once
DECODINGS, SECONDS_A_DECODING = 3, 120  # that may fail in each video, and one more for each such length
_REPORT_SECONDS = 0.2


class StretchFinder:
    def __init__(self, snapshot: Snapshot, on_progress: Callable[[float], None]) -> None:
        self._snapshot, self._on_progress = snapshot, on_progress
        self._descriptors, self._thumbnails = Descriptors(snapshot), Thumbnails(snapshot)
        self._candidates, self._prover = Candidates(snapshot, self._descriptors), Prover(snapshot, self._thumbnails)
        self._partners = np.zeros(snapshot.rows, np.int32)  # the other places that are known to show each row
        self._found: dict[int, list[Stretch]] = defaultdict(list)  # of the video at hand, by the other video
        self._by_scene: dict[tuple[int, int], list[Stretch]] = defaultdict(list)  # by that, and each scene they touch
        self._overlays: dict[tuple[int, float], Overlay] = {}  # by that, and their start
        self._decodings = 0  # that may still fail
        self._fraction, self._next_report = 0.0, 0.0

    def stretches(self, videos: Rows) -> Iterator[Stretch]:
        """Each video is compared with those before it in `videos`, and with itself."""
        lengths = (self._snapshot.end_rows - self._snapshot.first_rows)[videos]
        total = lengths.sum()
        for video, done in zip(videos.tolist(), np.cumsum(lengths) - lengths, strict=True):
            self._fraction = float(done / total)
            self._report()
            if not len(probes := self._candidates.probes(video)):
                continue
            codes = self._candidates.codes(probes)
            self._try(video, self._candidates.elsewhere(probes, codes), TRIES_ELSEWHERE, PROMISING_ELSEWHERE)
            self._try(video, self._candidates.earlier(probes, codes), TRIES_WITHIN, PROMISING_WITHIN)
            kept = self._partners[probes] <= PARTNERS
            self._candidates.add(probes[kept], codes[kept])
            self._by_scene.clear()
            while self._found:
                yield from map(self._inspected, joined(self._found.popitem()[1]))
            self._overlays.clear()

    def _inspected(self, stretch: Stretch) -> Stretch:
        """The side with more frames a second is decoded, since it holds all of the other's."""
        overlay = self._overlays[stretch.other, stretch.start]
        ours, theirs = (self._prover.footage(rows.start) for rows in self._rows(stretch))
        is_swapped = bool(ours and (not theirs or ours.frame_rate > theirs.frame_rate))
        sides = (stretch.swapped(), overlay.swapped()) if is_swapped else (stretch, overlay)
        inspector = Inspector(self._snapshot, self._thumbnails, *sides, self._report)
        times = inspector.difference(ours if is_swapped else theirs)
        return stretch._replace(differs_at=times[is_swapped]) if times else stretch

    def _try(self, video: int, seeds: list[Seed], tries: int, promising: float) -> None:
        """Decoding is slow, so doubts of little promise wait until the others have explained what they can."""
        failures: dict[int, int] = defaultdict(int)
        waiting: list[Doubt] = []
        self._decodings = DECODINGS + int(self._snapshot.durations[video] // SECONDS_A_DECODING)
        for seed in seeds:
            while failures[seed.row] < tries and len((seed := self._unexplained(seed)).hits):
                self._report()
                window = window_at(self._snapshot, self._descriptors, seed)
                outcome = window and self._prover.by_thumbnails(window)
                if isinstance(outcome, Doubt) and outcome.promise >= LIKELY_COPY:
                    outcome = self._decode(outcome)
                if isinstance(outcome, Proof) and self._follow(outcome):
                    continue
                if isinstance(outcome, Doubt) and outcome.promise >= promising:
                    waiting.append(outcome)
                for row in range(seed.row - 2, seed.row + 3):
                    failures[row] += 1
                break
        for doubt in sorted(waiting, key=lambda doubt: -doubt.promise):
            rows, others, middle = doubt.window.rows, doubt.window.others, doubt.window.seed
            if len(self._unexplained(Seed(rows[middle], others[[middle]])).hits) and (proof := self._decode(doubt)):
                self._follow(proof)

    def _decode(self, doubt: Doubt) -> Proof | None:
        if not self._decodings:
            return None
        self._report()
        proof = self._prover.by_frames(doubt)
        self._decodings += 1 if proof else -1
        return proof

    def _report(self) -> None:
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_SECONDS
            self._on_progress(self._fraction)

    def _unexplained(self, seed: Seed) -> Seed:
        """Without the hits that a stretch accounts for: within a scene, any moment looks like the one it copies."""
        snapshot, (row, hits) = self._snapshot, seed
        if self._partners[row] >= PARTNERS:
            return Seed(row, hits[:0])
        other, scene = int(snapshot.videos_at(hits[0])), int(snapshot.scenes_at(np.array(row)))
        for stretch in self._by_scene.get((other, scene), ()):
            ours, explained = self._rows(stretch)
            if row in ours:
                scenes = self._scenes(explained)
                explained = range(*snapshot.scene_starts[[scenes.start, scenes.stop]])
            hits = hits[(hits < explained.start) | (hits >= explained.stop)]
        return Seed(row, hits)

    def _scenes(self, rows: range) -> range:
        first, last = self._snapshot.scenes_at(np.array([rows[0], rows[-1]]))
        return range(first, last + 1)

    def _follow(self, proof: Proof) -> bool:
        """Whether it gave a stretch that is long enough, and new."""
        stretch = Follower(self._snapshot, self._descriptors, self._thumbnails, proof).stretch()
        known = self._found[stretch.other]
        if stretch.end - stretch.start < SHORTEST or stretch in known:
            return False
        known.append(stretch)
        self._overlays[stretch.other, stretch.start] = proof.overlay
        for scene in self._scenes(self._rows(stretch)[0]):
            self._by_scene[stretch.other, scene].append(stretch)
        ours, theirs = (slice(rows.start, rows.stop) for rows in self._rows(stretch))
        is_common = np.median(self._partners[theirs]) >= PARTNERS
        self._partners[ours] += PARTNERS + 1 if is_common else 1
        self._partners[theirs] += 1
        return True

    def _rows(self, stretch: Stretch) -> tuple[range, range]:
        return self._snapshot.rows_between(*stretch[:3]), self._snapshot.rows_between(*stretch[3:6])


def joined(stretches: list[Stretch]) -> list[Stretch]:
    """Of one pair of videos. Those that continue each other become one, as when their clocks drift apart."""
    whole: list[Stretch] = []
    for one in sorted(stretches):
        for number, before in enumerate(whole):
            gap, other_gap = one.start - before.end, one.other_start - before.other_end
            if gap <= SHORTEST and abs(gap - other_gap) <= 1.5:
                whole[number] = before._replace(
                    end=max(before.end, one.end), other_end=max(before.other_end, one.other_end)
                )
                break
        else:
            whole.append(one)
    return whole
