"""The video that is asked about, whether or not the library holds it."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import thumbnail
from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.descriptors import HSV, SIFT
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING, LABEL, LABEL_PROBABILITY
from shotfind.engine.indexing.decoding.chunks import THUMBNAILS
from shotfind.engine.indexing.identity import identify
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.media.discovery import FoundFile, find_videos
from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.models.wordnet import LABELS, label_names
from shotfind.engine.paths import resolve
from shotfind.engine.store import contents, files
from shotfind.engine.store.columns import BLANK, MOTION, TIME, Column, nearest, take
from shotfind.engine.store.snapshot import Rows, Snapshot

COLUMNS = (TIME, BLANK, HSV, SIFT, MOTION, LABEL, LABEL_PROBABILITY, *EMBEDDING)
COMMONEST_LABELS = 10


class Samples(NamedTuple):
    """The pictures by which a copy is checked and timed: a few each second, or an indexed video's thumbnails."""

    times: NDArray[np.float64]
    jpeg: Callable[[int], bytes]
    crop: Crop = Crop()


@dataclass(frozen=True, eq=False)
class QueryVideo:
    """Its key-frames are numbered from 0."""

    path: Path
    duration: float
    columns: Mapping[str, NDArray[Any]] = field(repr=False)
    samples: Samples = field(repr=False)
    part: tuple[float, float] = (0, math.inf)  # the seconds that were described
    stored: tuple[Snapshot, int] | None = field(default=None, repr=False)  # the library, and its number there

    @classmethod
    def indexed(cls, snapshot: Snapshot, video: int, path: Path) -> QueryVideo:
        rows = slice(snapshot.first_rows[video], snapshot.end_rows[video])
        columns = {column.name: snapshot.column(column)[rows] for column in COLUMNS}
        samples = Samples(columns[TIME.name], lambda frame: snapshot.thumbnail(rows.start + frame))
        return cls(path, float(snapshot.durations[video]), columns, samples, stored=(snapshot, video))

    @property
    def times(self) -> NDArray[np.float64]:
        return self.columns[TIME.name]

    @property
    def ends(self) -> NDArray[np.float64]:
        """When each key-frame gives way to the next."""
        return np.append(self.times[1:], max(min(self.duration, self.part[1]), self.times[-1]))

    def take(self, column: Column, frames: Rows) -> NDArray[Any]:
        return take(self.columns[column.name], frames, column)

    def thumbnail(self, time: float) -> NDArray[np.uint8]:
        """The key-frame nearest to `time`, as RGB."""
        frame = nearest(self.times, time)
        return thumbnail.decode(self.samples.jpeg(frame) if self.stored else self.columns[THUMBNAILS][frame])

    def frames_between(self, start: float, end: float) -> Rows:
        """The key-frames that stand for that span, without the blank ones."""
        if start > max(self.duration, self.times[-1]):
            raise ends_earlier(self.path, self.duration)
        first = max(int(np.searchsorted(self.times, start, side="right")) - 1, 0)
        frames = np.arange(first, np.searchsorted(self.times, end))
        blank: NDArray[np.bool_] = self.take(BLANK, frames)
        return frames[~blank]

    def commonest_labels(self, frames: Rows) -> tuple[str, ...]:
        """The ImageNet labels with the most probability over those key-frames (LxTube fig. 11)."""
        labels, chances = (self.take(column, frames).ravel() for column in (LABEL, LABEL_PROBABILITY))
        totals = np.bincount(labels, chances, LABELS)
        best = np.argsort(-totals, kind="stable")[:COMMONEST_LABELS]
        return tuple(label_names()[label] for label in best if totals[label] > 0)


def ends_earlier(path: Path, duration: float) -> ShotfindError:
    return ShotfindError(f"{path} ends at {duration:g} s: start before that")


def query_video(
    snapshot: Snapshot,
    path: Path,
    start: float = 0,
    end: float = math.inf,
    on_progress: Callable[[float], None] | None = None,
) -> QueryVideo:
    """From the library's rows if it holds this content, under any name; else by decoding that part of the file."""
    path = Path(resolve(path))
    video = snapshot.video_of(path)
    if video is not None:
        known = next(file for file in snapshot.copies(video) if file.path == str(path))
        if known.presence() != "changed":
            return QueryVideo.indexed(snapshot, video, path)
    if not os.path.isfile(path):
        raise ShotfindError(f"{path} is {'not a file' if os.path.exists(path) else 'not there'}: give a video file")
    if not len(snapshot.video_ids):
        raise ShotfindError("the library is empty: index some videos first")
    file = next(find_videos([path]))
    if (video := _identical_video(snapshot, file)) is not None:
        return QueryVideo.indexed(snapshot, video, path)
    return _decoded(file, Recipe.from_json(snapshot.recipe), start, end, on_progress or (lambda _: None))


def _identical_video(snapshot: Snapshot, file: FoundFile) -> int | None:
    if not files.any_of_size(snapshot.catalogue, file.size):
        return None
    identity = identify(file)
    found = contents.video_with(snapshot.catalogue, identity.fingerprint or b"", identity.digest)
    numbers = np.flatnonzero(snapshot.video_ids == found)
    return int(numbers[0]) if len(numbers) else None


_recent: deque[tuple[FoundFile, Recipe, QueryVideo]] = deque(maxlen=4)


def _decoded(
    file: FoundFile, recipe: Recipe, start: float, end: float, on_progress: Callable[[float], None]
) -> QueryVideo:
    """Kept, so that new weights, another mode or a shorter part decode nothing."""
    from shotfind.engine.similar.outside import describe_video

    for known_file, known_recipe, query in tuple(_recent):
        if (known_file, known_recipe) == (file, recipe) and query.part[0] <= start and end <= query.part[1]:
            return query
    query = describe_video(Path(file.path), recipe, start, end, on_progress)
    _recent.append((file, recipe, query))
    return query
