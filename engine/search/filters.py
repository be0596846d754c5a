"""Which key-frames a query's filters allow (thesis §6.7.4)."""

from __future__ import annotations

from datetime import date

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.paths import path_matcher
from shotfind.engine.search.query import Filters
from shotfind.engine.search.rankers import Rankers
from shotfind.engine.store.snapshot import Snapshot


def allowed_rows(snapshot: Snapshot, filters: Filters, rankers: Rankers, alike: float) -> NDArray[np.bool_]:
    videos = np.ones(len(snapshot.video_ids), bool)
    if filters.inside:
        videos &= snapshot.videos_named(path_matcher(filters.inside, snapshot.roots))
    for path in filters.excluded_videos:
        if (video := snapshot.video_of(path)) is not None:
            videos[video] = False
    if filters.recorded_from or filters.recorded_until:
        videos &= _recorded_between(snapshot, filters.recorded_from or date.min, filters.recorded_until or date.max)
    rows = snapshot.rows_of(videos)
    for frame in filters.excluded_scenes:
        if snapshot.video_of(frame.video) is not None:
            row = rankers.row_of(frame)
            similar = (rankers.like(row).scores >= alike) & snapshot.embedded
            similar[row] = True
            rows &= ~_whole_scenes(snapshot, similar)
    return snapshot.live & ~rows if filters.inverted else rows


def _recorded_between(snapshot: Snapshot, first: date, last: date) -> NDArray[np.bool_]:
    """A video that does not say when it was recorded goes by its file's date."""
    found = snapshot.catalogue.query(
        "SELECT id FROM files JOIN videos ON id = video"
        " WHERE coalesce(recorded, date(mtime_ns / 1e9, 'unixepoch', 'localtime')) BETWEEN ? AND ?",
        *(first.isoformat(), last.isoformat()),
    )
    return np.isin(snapshot.video_ids, np.array(found, np.int64))


def _whole_scenes(snapshot: Snapshot, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
    starts = snapshot.scene_starts
    return np.repeat(np.logical_or.reduceat(rows, starts[:-1]), np.diff(starts))
