"""Which key-frames a query's filters allow (thesis §6.7.4)."""

from __future__ import annotations

import fnmatch
import glob
import os
import re
from collections.abc import Callable, Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search.query import Filters
from shotfind.engine.search.rankers import Rankers
from shotfind.engine.store.files import anchored, resolve
from shotfind.engine.store.snapshot import Snapshot


def allowed_rows(snapshot: Snapshot, filters: Filters, rankers: Rankers, alike: float) -> NDArray[np.bool_]:
    videos = np.ones(len(snapshot.video_ids), bool)
    if filters.inside:
        videos &= snapshot.videos_named(path_matcher(filters.inside))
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


def path_matcher(places: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is one of these files, is in one of these folders, or fits one of these globs.

    A glob ignores letter case. It starts from the current folder; without a slash it also fits any file's name.
    """
    literal = {resolve(place).rstrip(os.sep) for place in places}
    folders = tuple(place + os.sep for place in literal)
    globs = [place.rstrip(os.sep) for place in places if glob.has_magic(place) and not os.path.exists(place)]
    fits_name = _fitter([pattern for pattern in globs if os.sep not in pattern])
    fits_path = _fitter([whole for pattern in globs for whole in _whole_paths(pattern)])

    def matches(path: str) -> bool:
        if path in literal or path.startswith(folders):
            return True
        return bool(globs and (fits_path(path) or fits_name(path.rpartition(os.sep)[2])))

    return matches


def _fitter(patterns: Sequence[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)", re.IGNORECASE).match


def _whole_paths(pattern: str) -> list[str]:
    whole = pattern if pattern.startswith("*") and os.sep in pattern else anchored(pattern)
    spellings = {whole, whole.replace("/**/", "/")}  # ** also stands for no folder at all
    return [spelling + tail for spelling in spellings for tail in ("", "/*")]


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
