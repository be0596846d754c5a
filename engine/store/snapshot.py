"""One committed state of a library. It stays valid while a writer goes on."""

from __future__ import annotations

import json
import os
from bisect import bisect_left
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
from shotfind.engine.paths import resolve
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import Catalogue, DamagedLibrary
from shotfind.engine.store.columns import (
    CUT,
    JUMP,
    SHOT,
    THUMBNAIL,
    THUMBNAIL_BYTES,
    TIME,
    Column,
    ColumnFile,
    Rows,
    column_files,
    jpeg_at,
    nearest,
    take,
)

__all__ = ["Rows", "Snapshot"]

# A column that has not grown keeps its map, whose pages are at hand. It is opened anyway, which makes NFS look again.
_maps = WeakValueDictionary[ColumnFile, NDArray[Any]]()


class Snapshot:
    """Videos are numbered from 0 in the order of their rows. Only those that some file holds are listed.

    Where a column has two versions, it shows the older: the newer is still being filled.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        # A writer deletes old column files only after a commit, which this transaction holds off.
        with catalogue.transaction():
            self.commits: int = catalogue.setting("commits", 0)
            self._shown = {file.column.name: file for file in reversed(column_files(catalogue))}
            try:
                self._columns = {name: _maps.setdefault(file, file.map()) for name, file in self._shown.items()}
            except FileNotFoundError as error:
                raise DamagedLibrary(catalogue.folder, f"{Path(error.filename).name} is missing") from error
            except PermissionError as error:
                raise ShotfindError(f"cannot read {error.filename}: ask its owner for access") from error
            self._files = catalogue.query(
                "SELECT first_row, key_frames, id, path, size, mtime_ns, duration"
                " FROM files JOIN videos ON id = video WHERE key_frames > 0 ORDER BY path"
            )
            self._replaced = catalogue.query(
                "SELECT id, first_row, key_frames FROM videos WHERE former_path NOT NULL AND key_frames > 0"
            )
            self._half_decoded_ids = catalogue.values(
                "SELECT video FROM results JOIN analyses ON id = analysis"
                " WHERE NOT done AND until > 0 AND output = 'key-frames'"
            )
            self._unfinished: dict[int, list[tuple[int, int, float, bool]]] = {}
            self.recipe: dict[str, Any] = catalogue.setting("recipe", {})  # as the shown columns were made
            shown = {file.analysis for file in self._shown.values()}
            for analysis, version in catalogue.query("SELECT id, version FROM analyses"):
                if analysis in shown:
                    self.recipe |= {name: value for name, value in json.loads(version).items() if name in self.recipe}
                    self._unfinished[analysis] = catalogue.query(
                        "SELECT first_row, key_frames, until, stand_in FROM results JOIN videos ON id = video"
                        " WHERE NOT done AND analysis = ? AND key_frames > 0",
                        analysis,
                    )
        self._filled: dict[int, NDArray[np.bool_]] = {}
        self.rows = len(self._columns.get(TIME.name, ()))
        first_rows, lengths, ids = (np.array([file[i] for file in self._files], np.int64) for i in range(3))
        self.first_rows: Rows
        self.path_order: Rows  # sorts videos by their first path
        self.first_rows, self.path_order, self.file_videos = np.unique(
            first_rows, return_index=True, return_inverse=True
        )
        self.end_rows: Rows = self.first_rows + lengths[self.path_order]
        self.video_ids: Rows = ids[self.path_order]
        self.durations = np.array([file[6] for file in self._files], np.float64)[self.path_order]

    def column(self, column: Column) -> NDArray[Any]:
        """As it lies on disk: see `ColumnFile.map`. One that the library lacks so far reads as zeros."""
        if column.name not in self._columns:
            self._columns[column.name] = np.zeros(column.layout(self.rows), column.dtype)
        return self._columns[column.name]

    def take(self, column: Column, rows: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """A copy of some rows, as (len(rows), *shape)."""
        return take(self.column(column), rows, column)

    def thumbnail(self, row: int) -> bytes:
        return jpeg_at(self.column(THUMBNAIL_BYTES), self.column(THUMBNAIL)[row])

    def filled(self, column: Column) -> NDArray[np.bool_]:
        """The live rows that the column's analysis has reached."""
        if column.name not in self._shown:
            return np.zeros(self.rows, bool)
        analysis = self._shown[column.name].analysis
        if analysis not in self._filled:
            mask, times = self.live.copy(), self.column(TIME)
            for first, count, until, has_stand_ins in self._unfinished.get(analysis, ()):
                if not has_stand_ins:
                    reached = times[first : first + count].searchsorted(until) if until else 0
                    mask[first + reached : first + count] = False
            self._filled[analysis] = self.live if np.array_equal(mask, self.live) else mask
        return self._filled[analysis]

    def is_filled(self, column: Column) -> bool:
        return self.filled(column) is self.live

    def stamp(self, column: Column, rows: slice) -> Hashable:
        """It is equal in two snapshots only if those rows are. Not for embeddings, which later passes write to."""
        file, first, end = self._shown.get(column.name), rows.start, min(rows.stop, self.rows)
        unfinished = self._unfinished.get(file.analysis, ()) if file else ()
        return file and file.path, first, end, tuple(one for one in unfinished if first - one[1] < one[0] < end)

    @cached_property
    def half_decoded(self) -> NDArray[np.bool_]:
        """A mask of the videos that lack key-frames so far. Their durations reach only as far as decoding has."""
        return np.isin(self.video_ids, self._half_decoded_ids)

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        """False for the rows of changed and forgotten files, until their space is reclaimed."""
        return self.rows_of(np.ones(len(self.video_ids), bool))

    @cached_property
    def scene_starts(self) -> Rows:
        """The first row of every scene, and then the number of rows."""
        starts = np.ones(self.rows + 1, bool)
        starts[:-1] = self.column(CUT)
        starts[self.first_rows] = starts[self.end_rows] = True
        return np.flatnonzero(starts)

    def rows_of(self, videos: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A mask of rows from a mask of videos."""
        bounds = np.column_stack([self.first_rows[videos], self.end_rows[videos]]).ravel()
        lengths = np.diff(bounds, prepend=0, append=self.rows)
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)

    def videos_at(self, rows: NDArray[np.integer[Any]]) -> Rows:
        """The video of each live row."""
        return np.searchsorted(self.first_rows, rows, side="right") - 1

    def scenes_at(self, rows: Rows) -> Rows:
        """The scene of each row, as its index in `scene_starts`."""
        return np.searchsorted(self.scene_starts, rows, side="right") - 1

    @cached_property
    def roots(self) -> list[str]:
        """The folders and files that the library was told to index."""
        return files.roots(self.catalogue)

    def video_of(self, path: Path) -> int | None:
        """The video that the file at `path` held when it was indexed."""
        for spelling in (str, resolve):  # the first spares the disk
            name = os.fsencode(spelling(path))
            number = bisect_left(self._files, name, key=lambda file: file[3])
            if number < len(self._files) and self._files[number][3] == name:
                return int(self.file_videos[number])
        return None

    def row_at(self, video: int, time: float) -> int:
        """The video's key-frame nearest to `time`."""
        first = int(self.first_rows[video])
        return first + nearest(self.column(TIME)[first : self.end_rows[video]], time)

    def rows_between(self, video: int, start: float, end: float) -> range:
        """The video's key-frames from `start` up to `end`, or if there are none, the nearest."""
        first = int(self.first_rows[video])
        low, high = (first + self.column(TIME)[first : self.end_rows[video]].searchsorted([start, end])).tolist()
        return range(low, high) if low < high else range(row := self.row_at(video, (start + end) / 2), row + 1)

    def rows_with_id(self, video_id: int) -> range:
        """The rows of the video that the catalogue has under this id, even if no file holds it."""
        for video in np.flatnonzero(self.video_ids == video_id):
            return range(self.first_rows[video], self.end_rows[video])
        return next((range(first, first + count) for one, first, count in self._replaced if one == video_id), range(0))

    def scene_times(self, rows: Rows) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """When each live row's scene starts and ends."""
        scenes, videos = self.scenes_at(rows), self.videos_at(rows)
        first, after, times = self.scene_starts[scenes], self.scene_starts[scenes + 1], self.column(TIME)
        is_first, is_last = first == self.first_rows[videos], after == self.end_rows[videos]
        starts = np.where(is_first, times[first], self._cut_before(first)[1])
        video_ends = np.maximum(self.durations[videos], times[after - 1])
        ends = np.where(is_last, video_ends, self._cut_before(after - is_last)[0])
        # Those are the times of a long take's parts, and of scenes whose shots are unknown. The others are exact.
        (shot_starts, known), (_, shot_ends) = self.take(SHOT, first).T, self.take(SHOT, after - 1).T
        opens = (known > 0) & (shot_starts > np.where(is_first, -np.inf, times[first - 1]))
        return np.where(opens, shot_starts, starts), np.where(known > 0, np.minimum(shot_ends, ends), ends)

    def copies(self, video: int) -> list[files.KnownFile]:
        """The files that hold the video, by path."""
        first = int(self.path_order[video])
        found = (self._files[number] for number in (first, *self._further_copies.get(video, ())))
        return [files.KnownFile(os.fsdecode(path), size, mtime_ns) for _, _, _, path, size, mtime_ns, _ in found]

    @cached_property
    def paths(self) -> list[str]:
        """Of all files. `file_videos` has the video of each."""
        return [os.fsdecode(file[3]) for file in self._files]

    def videos_named(self, wanted: Callable[[str], bool]) -> NDArray[np.bool_]:
        """A mask of the videos that have a wanted path."""
        mask = np.zeros(len(self.video_ids), bool)
        mask[self.file_videos[np.array([wanted(path) for path in self.paths], bool)]] = True
        return mask

    def _cut_before(self, rows: Rows) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The earliest and the latest time of the cut: to a tenth of a second, or else the row's own."""
        times, jumps = self.column(TIME), self.column(JUMP)[rows - 1] * (self.column(SHOT)[rows, 1] == 0)
        latest = np.where(jumps > 0, times[rows - 1] + jumps / 10, np.inf)
        return np.minimum(latest - 0.099, times[rows]), np.minimum(latest, times[rows])

    @cached_property
    def _further_copies(self) -> dict[int, list[int]]:
        copies: dict[int, list[int]] = {}
        for number in np.flatnonzero(self.path_order[self.file_videos] != np.arange(len(self._files))):
            copies.setdefault(int(self.file_videos[number]), []).append(int(number))
        return copies
