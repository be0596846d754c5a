"""The one process that may change a library's columns.

Rows reach the disk before the catalogue counts them, and a row that it counts never moves within its file. An analysis
fills its columns in place, and is recorded as done only afterwards. A kill loses only the work since the last commit.
"""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
from shotfind.engine.store import videos
from shotfind.engine.store.catalogue import Catalogue, create
from shotfind.engine.store.columns import (
    THUMBNAIL,
    THUMBNAIL_BYTES,
    TIME,
    WITH_KEY_FRAMES,
    Column,
    ColumnFile,
    Rows,
    column_files,
    delete_unless_read,
    jpeg_at,
    record_column,
)
from shotfind.engine.store.lock import OnWait, writer_lock

Arrays = Mapping[str, NDArray[Any]]  # rows, by the name of their column
LOG = "index.log"


class Writer:
    """Where a column has two versions, it reads and writes the newer."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.spool = catalogue.folder / "spool"
        self.log = catalogue.folder / LOG
        self._files: dict[tuple[str, int], ColumnFile] = {}  # by name and analysis
        self._unsynced: set[tuple[str, int]] = set()
        self._used_up: list[str] = []
        self.roll_back()

    @property
    def rows(self) -> int:
        times = self._files.get((TIME.name, WITH_KEY_FRAMES))
        return times.rows if times else 0

    @property
    def files(self) -> list[ColumnFile]:
        return list(self._files.values())

    def add_columns(self, analysis: int, columns: Iterable[Column]) -> None:
        """Those that the library lacks start as zeros, which take no room until they are written."""
        for column in columns:
            if (column.name, analysis) not in self._files:
                self._resize(self._new_file(column, analysis), 0 if column == THUMBNAIL_BYTES else self.rows)
                record_column(self.catalogue, self._files[column.name, analysis])

    def close_dropped_columns(self) -> None:
        """Call this when the catalogue may have dropped a version of an analysis."""
        kept = {(file.column.name, file.analysis) for file in column_files(self.catalogue)}
        self._files = {key: file for key, file in self._files.items() if key in kept}
        self._unsynced &= kept

    def read(self, column: Column, rows: Rows) -> NDArray[Any]:
        return self._newest(column.name).read(rows)

    def thumbnails(self, rows: Rows) -> list[bytes]:
        data = self._newest(THUMBNAIL_BYTES.name).map()
        return [jpeg_at(data, place) for place in self.read(THUMBNAIL, rows)]

    def overwrite(self, rows: Rows, arrays: Arrays) -> None:
        """The rows should lie close together, since those between them are written too, as they are."""
        first = int(rows.min())
        for name, values in arrays.items():
            file = self._newest(name)
            stretch = file.read(np.arange(first, rows.max() + 1))
            stretch[rows - first] = values
            self._write(file, first, stretch)

    def append(self, arrays: Arrays, thumbnails: Sequence[bytes], copied: Rows | None = None) -> None:
        """Add a row for each thumbnail to every column: from `arrays`, or else from the rows `copied`, or zeros."""
        first, data = self.rows, self._newest(THUMBNAIL_BYTES.name)
        sizes = np.array([len(thumbnail) for thumbnail in thumbnails], np.int64)
        joined = np.frombuffer(b"".join(thumbnails), np.uint8)
        self._write(self._resize(data, data.rows + len(joined)), data.rows, joined)
        given = {self._newest(name).path: values for name, values in arrays.items()}
        given[self._newest(THUMBNAIL.name).path] = np.column_stack([data.rows + np.cumsum(sizes) - sizes, sizes])
        for file in self.files:
            if file.column != THUMBNAIL_BYTES:
                grown = self._resize(file, first + len(thumbnails))
                if file.path in given:
                    self._write(grown, first, given[file.path])
                elif copied is not None:
                    self._write(grown, first, file.read(copied))

    def keep_only(self, rows: Rows, at_once: int = 4096) -> None:
        """Copy these rows into new files. Readers keep the old ones until the commit."""
        old = self._files.copy()
        data, spans = old[THUMBNAIL_BYTES.name, WITH_KEY_FRAMES].map(), old[THUMBNAIL.name, WITH_KEY_FRAMES]
        for file in old.values():
            self._resize(self._new_file(file.column, file.analysis), 0)
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            self.append({}, [jpeg_at(data, place) for place in spans.read(some)])
            for key, file in old.items():
                if file.column not in (THUMBNAIL, THUMBNAIL_BYTES):
                    self._write(self._files[key], start, file.read(some))

    def sync(self) -> None:
        for key in self._unsynced:
            _sync(self._files[key].path)
        if self._unsynced:
            _sync(self.catalogue.folder / "columns")
        for key in self._unsynced:
            record_column(self.catalogue, self._files[key])
        self._unsynced.clear()

    def commit(self) -> None:
        self.sync()
        if self.catalogue.has_changes:
            self.catalogue.set("commits", self.catalogue.setting("commits", 0) + 1)
            self.catalogue.commit()
        while self._used_up:
            (self.spool / self._used_up.pop()).unlink(missing_ok=True)

    def delete_after_commit(self, spool_files: Iterable[str]) -> None:
        self._used_up += spool_files

    def roll_back(self) -> None:
        """Go back to the last commit."""
        self.catalogue.roll_back()
        self._files = {(file.column.name, file.analysis): file for file in column_files(self.catalogue)}
        self._unsynced, self._used_up = set(), []

    def sweep(self) -> None:
        """Delete what the catalogue does not count. No work may be under way."""
        counted = self.files
        for file in counted:
            if file.path.stat().st_size > file.size:
                os.truncate(file.path, file.size)
        named = {file.path for file in counted} | {self.spool / name for name in videos.spool_files(self.catalogue)}
        for path in {*self.spool.iterdir(), *(self.catalogue.folder / "columns").iterdir()} - named:
            delete_unless_read(path)

    def _newest(self, name: str) -> ColumnFile:
        return self._files[max(key for key in self._files if key[0] == name)]

    def _new_file(self, column: Column, analysis: int) -> ColumnFile:
        path = self.catalogue.folder / "columns" / f"{column.name}.{secrets.token_hex(4)}"
        path.touch()
        return ColumnFile(column, analysis, path, rows=0)

    def _resize(self, file: ColumnFile, rows: int) -> ColumnFile:
        key = file.column.name, file.analysis
        self._files[key] = resized = replace(file, rows=rows)
        os.truncate(resized.path, resized.size)
        self._unsynced.add(key)
        return resized

    def _write(self, file: ColumnFile, first: int, values: NDArray[Any]) -> None:
        file.write(first, values)
        self._unsynced.add((file.column.name, file.analysis))


@contextmanager
def writing(folder: Path, on_wait: OnWait | None = None, gives_way: bool = False) -> Iterator[Writer]:
    """Lock the library as `writer_lock` does, creating it if need be.

    A writer that `gives_way` comes back often, and has had the library checked before.
    """
    try:
        with closing(Catalogue(folder)) as catalogue:  # a damaged or newer library is refused before any write
            if not gives_way:
                catalogue.check_integrity()
            if not catalogue.exists:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.chmod(0o700)
        with writer_lock(folder, on_wait, gives_way), _open_writer(folder) as writer:
            yield writer
    except ConnectionError:  # a closed stdout or a lost cluster, and no fault of the disk's
        raise
    except OSError as error:
        raise ShotfindError(
            f"cannot write to {error.filename or folder} ({error.strerror or error}): "
            "free some space or get access, then run this again"
        ) from error


@contextmanager
def _open_writer(folder: Path) -> Iterator[Writer]:
    with closing(Catalogue(folder)) as catalogue:
        if not catalogue.exists:
            create(folder)
    for part in ("columns", "spool"):
        (folder / part).mkdir(exist_ok=True)
    with closing(Catalogue(folder)) as catalogue:
        if catalogue.is_old:
            catalogue.upgrade()
        writer = Writer(catalogue)
        writer.sweep()
        try:
            yield writer
            writer.commit()
        finally:
            writer.roll_back()
            writer.sweep()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
