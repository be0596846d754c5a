"""A library's duplicates as files and times."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np

from shotfind.engine.duplicates.finder import StretchFinder
from shotfind.engine.duplicates.following import Stretch
from shotfind.engine.duplicates.results import Duplicate, DuplicateKind
from shotfind.engine.store.files import best_copy
from shotfind.engine.store.snapshot import Rows, Snapshot

# A copy lacks at most this share of either video, or this many seconds.
LEFT_OUT_SHARE, LEFT_OUT_SECONDS = 0.02, 1.0

# Kept until the library changes. Which files are there is asked anew each time.
_stretches: WeakKeyDictionary[Snapshot, list[Stretch]] = WeakKeyDictionary()


def duplicates(snapshot: Snapshot, on_progress: Callable[[float], None]) -> list[Duplicate]:
    """By kind, and then the longest first."""
    if not len(snapshot.video_ids):
        return []
    if snapshot not in _stretches:
        _stretches[snapshot] = list(StretchFinder(snapshot, on_progress).stretches(_originals_first(snapshot)))
    found = [*_identical(snapshot), *filter(None, (_named(snapshot, stretch) for stretch in _stretches[snapshot]))]
    kinds = get_args(DuplicateKind)
    return sorted(found, key=lambda one: (kinds.index(one.kind), -round(one.end - one.start), one.video, one.start))


def _originals_first(snapshot: Snapshot) -> Rows:
    """The longest first, and of equals the largest file."""
    sizes = np.array([snapshot.copies(video)[0].size for video in range(len(snapshot.video_ids))])
    return np.lexsort((snapshot.path_order, -sizes, -snapshot.durations.round()))


def _identical(snapshot: Snapshot) -> Iterator[Duplicate]:
    """Each further file of a video, paired with the first that is there."""
    for video in np.flatnonzero(np.bincount(snapshot.file_videos) > 1).tolist():
        states = [(file.presence(), Path(file.path)) for file in snapshot.copies(video)]
        files = sorted((state == "offline", path) for state, path in states if state != "changed")
        whole = 0.0, float(snapshot.durations[video])
        for offline, path in files[1:]:
            yield Duplicate("identical", path, *whole, files[0][1], *whole, 1.0, offline, files[0][0])


def _named(snapshot: Snapshot, stretch: Stretch) -> Duplicate | None:
    """None if a side's file now holds something else."""
    video, start, end, other, other_start, other_end, score = stretch
    ours, theirs = best_copy(snapshot.copies(video)), best_copy(snapshot.copies(other))
    if ours is None or theirs is None:
        return None
    durations = snapshot.durations[[video, other]]
    left_out = durations - [end - start, other_end - other_start]
    is_whole = video != other and (left_out <= np.maximum(LEFT_OUT_SHARE * durations, LEFT_OUT_SECONDS)).all()
    sides = ours[0], start, end, theirs[0], other_start, other_end
    return Duplicate("copy" if is_whole else "reused", *sides, score, ours[1], theirs[1])
