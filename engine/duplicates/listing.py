"""A library's duplicates as files and times."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator
from itertools import product
from pathlib import Path
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np

from shotfind.engine.duplicates.finder import StretchFinder
from shotfind.engine.duplicates.following import Stretch
from shotfind.engine.duplicates.results import Duplicate, DuplicateKind, DuplicateResults
from shotfind.engine.store.files import best_copy, listing
from shotfind.engine.store.snapshot import Rows, Snapshot

# A copy lacks at most this share of either video, or this many seconds.
LEFT_OUT_SHARE, LEFT_OUT_SECONDS = 0.02, 1.0
_SPARSE = 2  # seconds for each key-frame, from which short stretches slip through

# Kept until the library changes. Which files are there is asked anew each time.
_stretches: WeakKeyDictionary[Snapshot, list[Stretch]] = WeakKeyDictionary()


def duplicates(snapshot: Snapshot, on_progress: Callable[[float], None]) -> DuplicateResults:
    notes = list(_notes(snapshot))  # first, since an indexer may reach further files while these are compared
    if not len(snapshot.video_ids):
        return DuplicateResults([], notes)
    if snapshot not in _stretches:
        _stretches[snapshot] = list(StretchFinder(snapshot, on_progress).stretches(_originals_first(snapshot)))
    found = [*_identical(snapshot), *filter(None, (_named(snapshot, stretch) for stretch in _stretches[snapshot]))]
    kinds = get_args(DuplicateKind)
    found.sort(key=lambda one: (kinds.index(one.kind), -round(one.end - one.start), one.video, one.start))
    if any(one.kind == "copy" for one in found):
        notes.append("Copies may differ in sound, subtitles, tiny print and between key-frames: play both first.")
    return DuplicateResults(found, notes)


def _notes(snapshot: Snapshot) -> Iterator[str]:
    files = listing(snapshot.catalogue)
    if left_out := sum(not file.key_frames and file.state != "offline" for file in files):
        yield f"Not compared: {left_out:,} of {len(files):,} files, which are new, changed or unreadable."
    if unfinished := int(snapshot.half_decoded[snapshot.file_videos].sum()):
        yield f"Compared only as far as indexing has come: {unfinished:,} of {len(files):,} files."
    if snapshot.durations.sum() > _SPARSE * np.count_nonzero(snapshot.live):
        yield "This library has few key-frames, so short stretches are missed."


def _originals_first(snapshot: Snapshot) -> Rows:
    """The longest first, and of equals the largest file."""
    sizes = np.array([snapshot.copies(video)[0].size for video in range(len(snapshot.video_ids))])
    return np.lexsort((snapshot.path_order, -sizes, -snapshot.durations.round()))


def _identical(snapshot: Snapshot) -> Iterator[Duplicate]:
    """Each further file of a video, paired with the first that is there."""
    for video in np.flatnonzero(np.bincount(snapshot.file_videos) > 1).tolist():
        paths = [file.path for file in snapshot.copies(video) if file.presence() != "changed"]
        files, whole = _separate(paths), (0.0, float(snapshot.durations[video]))
        for (path, status), (first, its_status) in product(files[1:], files[:1]):
            is_link = bool(status and its_status and os.path.samestat(status, its_status))
            yield Duplicate("identical", path, *whole, first, *whole, 1.0, not status, not its_status, is_link)


def _separate(paths: list[str]) -> list[tuple[Path, os.stat_result | None]]:
    """The files that can be deleted one without the other. Offline ones have no status, and come last.

    A symlink made since indexing, or a second mount of a folder, is only another way to a file that is listed.
    """
    files: dict[Hashable, tuple[Path, os.stat_result | None]] = {}
    for path in sorted(paths, key=lambda path: os.path.realpath(path) != path):
        try:
            status = os.stat(path)
        except OSError:
            files[path] = Path(path), None
        else:
            entry = (status.st_dev, status.st_ino) if status.st_nlink == 1 else os.path.realpath(path)
            files.setdefault(entry, (Path(path), status))
    return sorted(files.values(), key=lambda file: (not file[1], file[0]))


def _named(snapshot: Snapshot, stretch: Stretch) -> Duplicate | None:
    """None if a side's file now holds something else."""
    video, start, end, other, other_start, other_end, score, differs_at = stretch
    ours, theirs = best_copy(snapshot.copies(video)), best_copy(snapshot.copies(other))
    if ours is None or theirs is None:
        return None
    durations = snapshot.durations[[video, other]]
    left_out = durations - [end - start, other_end - other_start]
    fills_both = (left_out <= np.maximum(LEFT_OUT_SHARE * durations, LEFT_OUT_SECONDS)).all()
    is_whole = fills_both and video != other and not snapshot.half_decoded[[video, other]].any()
    sides = ours[0], start, end, theirs[0], other_start, other_end
    kind: DuplicateKind = "alike" if differs_at is not None else "copy" if is_whole else "reused"
    return Duplicate(kind, *sides, score, ours[1], theirs[1], differs_at=differs_at)
