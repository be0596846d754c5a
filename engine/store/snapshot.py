"""One committed state of a library. It stays valid while a writer goes on."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
from shotfind.engine.paths import resolve
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import Catalogue, DamagedLibrary
from shotfind.engine.store.columns import THUMBNAIL_BYTES, read_columns, take

Rows = NDArray[np.int64]


class Snapshot:
    """Videos are numbered from 0 in the order of their rows. Only those that some file holds are listed."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        # A writer deletes old column files only after a commit, which this transaction holds off.
        with catalogue.transaction():
            self.commits: int = catalogue.setting("commits", 0)
            self.recipe: dict[str, Any] = catalogue.setting("recipe", {})
            self._layouts = read_columns(catalogue)
            try:
                self._columns = {name: column.map() for name, column in self._layouts.items()}
            except FileNotFoundError as error:
                raise DamagedLibrary(catalogue.folder, f"{Path(error.filename).name} is missing") from error
            except PermissionError as error:
                raise ShotfindError(f"cannot read {error.filename}: ask its owner for access") from error
            self._files = catalogue.query(
                "SELECT first_row, key_frames, id, path, size, mtime_ns, duration"
                " FROM files JOIN videos ON id = video WHERE key_frames > 0 ORDER BY path"
            )
            self._spooled = catalogue.query("SELECT first_row + first, count FROM spool JOIN videos ON id = video")
        self.rows = self._layouts["time"].rows if self._layouts else 0
        first_rows, lengths, ids = (np.array([file[i] for file in self._files], np.int64) for i in range(3))
        self.first_rows: Rows
        self.path_order: Rows  # sorts videos by their first path
        self.first_rows, self.path_order, self._file_videos = np.unique(
            first_rows, return_index=True, return_inverse=True
        )
        self.end_rows: Rows = self.first_rows + lengths[self.path_order]
        self.video_ids: Rows = ids[self.path_order]
        self.durations = np.array([file[6] for file in self._files], np.float64)[self.path_order]

    def column(self, name: str) -> NDArray[Any]:
        """The column as it lies on disk: see `Column.map`."""
        return self._columns[name]

    def take(self, name: str, rows: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """A copy of some rows, as (len(rows), *shape)."""
        return take(self._columns[name], rows, self._layouts[name].blocked)

    def thumbnail(self, row: int) -> bytes:
        offset, size = self._columns["thumbnail"][row]
        return self._columns[THUMBNAIL_BYTES][offset : offset + size].tobytes()

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        """False for the rows of changed and forgotten files, which stay until a prune."""
        return self.rows_of(np.ones(len(self.video_ids), bool))

    @cached_property
    def embedded(self) -> NDArray[np.bool_]:
        """The live rows that the model has reached."""
        mask = self.live.copy()
        for first, count in self._spooled:
            mask[first : first + count] = False
        return mask

    @cached_property
    def is_embedded(self) -> bool:
        """Whether the model has reached every live row."""
        return np.array_equal(self.embedded, self.live)

    @cached_property
    def scene_starts(self) -> Rows:
        """The first row of every scene, and then the number of rows."""
        starts = np.ones(self.rows + 1, bool)
        starts[:-1] = self.column("cut") if self.rows else []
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
        """The scene of each row, as its place in `scene_starts`."""
        return np.searchsorted(self.scene_starts, rows, side="right") - 1

    @cached_property
    def roots(self) -> list[str]:
        """The folders and files that the library was told to index."""
        return [os.fsdecode(path) for (path,) in self.catalogue.query("SELECT path FROM roots")]

    def video_of(self, path: Path) -> int | None:
        """The video that the file at `path` held when it was indexed."""
        for spelling in (str, resolve):  # the first spares the disk
            name = os.fsencode(spelling(path))
            number = bisect_left(self._files, name, key=lambda file: file[3])
            if number < len(self._files) and self._files[number][3] == name:
                return int(self._file_videos[number])
        return None

    def row_at(self, video: int, time: float) -> int:
        """The video's key-frame nearest to `time`."""
        times = self.column("time")[self.first_rows[video] : self.end_rows[video]]
        return int(self.first_rows[video] + np.abs(times - time).argmin())

    def scene_times(self, rows: Rows) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """When each live row's scene starts and ends."""
        scenes, videos = self.scenes_at(rows), self.videos_at(rows)
        first, after, times = self.scene_starts[scenes], self.scene_starts[scenes + 1], self.column("time")
        is_last = after == self.end_rows[videos]
        starts = np.where(first == self.first_rows[videos], times[first], self._cut_before(first)[1])
        video_ends = np.maximum(self.durations[videos], times[after - 1])
        return starts, np.where(is_last, video_ends, self._cut_before(after - is_last)[0])

    def copies(self, video: int) -> list[files.KnownFile]:
        """The files that hold the video, by path."""
        first = int(self.path_order[video])
        found = (self._files[number] for number in (first, *self._further_copies.get(video, ())))
        return [files.KnownFile(os.fsdecode(path), size, mtime_ns) for _, _, _, path, size, mtime_ns, _ in found]

    def videos_named(self, wanted: Callable[[str], bool]) -> NDArray[np.bool_]:
        """A mask of the videos that have a wanted path."""
        mask = np.zeros(len(self.video_ids), bool)
        mask[self._file_videos[np.array([wanted(os.fsdecode(file[3])) for file in self._files], bool)]] = True
        return mask

    def _cut_before(self, rows: Rows) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The earliest and the latest time of the cut: to a tenth of a second, or else the row's own."""
        times, jumps = self.column("time"), self.column("jump")[rows - 1]
        latest = np.where(jumps > 0, times[rows - 1] + jumps / 10, np.inf)
        return np.minimum(latest - 0.099, times[rows]), np.minimum(latest, times[rows])

    @cached_property
    def _further_copies(self) -> dict[int, list[int]]:
        copies: dict[int, list[int]] = {}
        for number in np.flatnonzero(self.path_order[self._file_videos] != np.arange(len(self._files))):
            copies.setdefault(int(self._file_videos[number]), []).append(int(number))
        return copies
