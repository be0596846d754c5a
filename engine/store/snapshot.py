"""One committed state of a library. It stays valid while a writer goes on."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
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
            by_path = catalogue.query(
                "SELECT first_row, key_frames, id FROM files JOIN videos ON id = video"
                " WHERE key_frames > 0 ORDER BY path"
            )
            self._spooled = catalogue.query("SELECT first_row + first, count FROM spool JOIN videos ON id = video")
        self.rows = self._layouts["time"].rows if self._layouts else 0
        table = np.array(by_path, np.int64).reshape(-1, 3)
        self.first_rows: Rows
        self.path_order: Rows  # sorts videos by their first path
        self.first_rows, self.path_order = np.unique(table[:, 0], return_index=True)
        self.end_rows: Rows = self.first_rows + table[self.path_order, 1]
        self.video_ids: Rows = table[self.path_order, 2]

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

    def video_of(self, path: Path) -> int | None:
        """The video that the file at `path` held when it was indexed."""
        found = self.catalogue.query("SELECT video FROM files WHERE path = ?", os.fsencode(files.resolve(path)))
        numbers = np.flatnonzero(self.video_ids == found[0][0]) if found else []
        return int(numbers[0]) if len(numbers) else None

    def row_at(self, video: int, time: float) -> int:
        """The video's key-frame nearest to `time`."""
        times = self.column("time")[self.first_rows[video] : self.end_rows[video]]
        return int(self.first_rows[video] + np.abs(times - time).argmin())

    def copies(self, video: int) -> list[files.KnownFile]:
        """The files that hold the video, by path."""
        return files.copies(self.catalogue, int(self.video_ids[video]))

    def duration(self, video: int) -> float:
        found = self.catalogue.query("SELECT duration FROM videos WHERE id = ?", int(self.video_ids[video]))
        return max(float(found[0][0]) if found else 0, float(self.column("time")[self.end_rows[video] - 1]))
