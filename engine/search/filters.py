"""Which key-frames a query's filters allow (thesis §6.7.4)."""

from __future__ import annotations

from datetime import date

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.media.dates import recording_day
from shotfind.engine.models.model import Model
from shotfind.engine.paths import path_matcher
from shotfind.engine.search.query.query import Filters
from shotfind.engine.search.rankers.ranker import cached, row_of
from shotfind.engine.search.scans import semantic
from shotfind.engine.store import files
from shotfind.engine.store.snapshot import Snapshot


class RowFilter:
    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        self._snapshot = snapshot
        self._videos = cached(_allowed_videos, snapshot)
        self._scenes_like = cached(_scenes_like, snapshot, model.alike, size=64)

    def allowed_rows(self, filters: Filters, left_out: frozenset[int] = frozenset()) -> NDArray[np.bool_]:
        """Never those of the videos `left_out`."""
        snapshot = self._snapshot
        allowed = snapshot.rows_of(self._videos(filters))
        for frame in filters.excluded_scenes:
            if snapshot.video_of(frame.video) is not None:
                allowed &= ~self._scenes_like(row_of(snapshot, frame))
        if filters.inverted:
            allowed = snapshot.live & ~allowed
        for video in left_out:
            allowed[snapshot.first_rows[video] : snapshot.end_rows[video]] = False
        return allowed


def _allowed_videos(snapshot: Snapshot, filters: Filters) -> NDArray[np.bool_]:
    videos = np.ones(len(snapshot.video_ids), bool)
    if filters.inside:
        videos &= snapshot.videos_named(path_matcher(filters.inside, snapshot.roots))
    for path in filters.excluded_videos:
        if (video := snapshot.video_of(path)) is not None:
            videos[video] = False
    if filters.recorded_from or filters.recorded_until:
        videos &= _recorded_between(snapshot, filters.recorded_from or date.min, filters.recorded_until or date.max)
    return videos


def _recorded_between(snapshot: Snapshot, first: date, last: date) -> NDArray[np.bool_]:
    known = files.dates(snapshot.catalogue)
    days = ((video, recording_day(tagged, path, changed)) for video, tagged, path, changed in known if video)
    return np.isin(snapshot.video_ids, [video for video, day in days if first <= day <= last])


def _scenes_like(snapshot: Snapshot, alike: float, row: int) -> NDArray[np.bool_]:
    """The rows of this row's scene, and of every scene that has a key-frame within the cosine `alike` of it."""
    cosines = semantic.similarity(snapshot, semantic.vectors(snapshot, np.array([row]))[0]).scores
    rows = (cosines >= alike) & snapshot.filled(EMBEDDING_SCALE)
    rows[row] = True
    starts = snapshot.scene_starts
    return np.repeat(np.logical_or.reduceat(rows, starts[:-1]), np.diff(starts))
