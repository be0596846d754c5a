"""The one process that may change a library's columns.

Rows reach the disk before the catalogue counts them, and nothing that it counts is ever moved in place.
A kill at any moment therefore loses only the work since the last commit.
"""

from __future__ import annotations

import os
import secrets
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
from shotfind.engine.store.catalogue import Catalogue, create
from shotfind.engine.store.columns import BLOCKED, THUMBNAIL_BYTES, Column, read_columns, record_column
from shotfind.engine.store.snapshot import Snapshot

Arrays = Mapping[str, NDArray[Any]]


class Writer:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.columns = read_columns(catalogue)
        self.spool = catalogue.folder / "spool"
        self._unsynced: set[str] = set()

    def length(self, name: str = "time") -> int:
        return self.columns[name].rows if name in self.columns else 0

    def append(self, arrays: Arrays) -> None:
        for name, values in arrays.items():
            if name not in self.columns:
                self.renew(name, values)
            self.overwrite(self.length(name), {name: values})
            self.columns[name] = replace(self.columns[name], rows=self.length(name) + len(values))

    def append_thumbnails(self, thumbnails: Sequence[bytes]) -> None:
        sizes = np.array([len(thumbnail) for thumbnail in thumbnails], np.int64)
        offsets = self.length(THUMBNAIL_BYTES) + np.cumsum(sizes) - sizes
        data = np.frombuffer(b"".join(thumbnails), np.uint8)
        self.append({"thumbnail": np.column_stack([offsets, sizes]), THUMBNAIL_BYTES: data})

    def thumbnails(self, first: int, count: int) -> list[bytes]:
        data = self.columns[THUMBNAIL_BYTES].map()
        places = self.columns["thumbnail"].read(first, count)
        return [data[offset : offset + size].tobytes() for offset, size in places]

    def overwrite(self, first: int, arrays: Arrays) -> None:
        for name, values in arrays.items():
            self.columns[name].write(first, values)
            self._unsynced.add(name)

    def renew(self, name: str, like: NDArray[Any]) -> None:
        """Start a column again, in a new file. Readers keep the old one until the commit."""
        path = self.catalogue.folder / "columns" / f"{name}.{secrets.token_hex(4)}"
        path.touch()
        self.columns[name] = Column(name, path, like.dtype, like.shape[1:], name in BLOCKED, rows=0)
        self._unsynced.add(name)

    def commit(self) -> None:
        for name in self._unsynced:
            _sync(self.columns[name].path)
            record_column(self.catalogue, self.columns[name])
        if self._unsynced:
            _sync(self.catalogue.folder / "columns")
        self._unsynced.clear()
        if self.catalogue.has_changes:
            self.catalogue.set("commits", self.catalogue.setting("commits", 0) + 1)
            self.catalogue.commit()

    def sweep(self) -> None:
        """Delete the files that the catalogue does not name. No work may be under way."""
        named = {column.path for column in read_columns(self.catalogue).values()}
        named |= {self.spool / file for (file,) in self.catalogue.query("SELECT file FROM spool WHERE file NOT NULL")}
        for path in {*self.spool.iterdir(), *(self.catalogue.folder / "columns").iterdir()} - named:
            with suppress(OSError):  # NFS keeps a placeholder while a reader has the file open
                path.unlink()


@contextmanager
def writing(folder: Path, on_wait: Callable[[str], None] | None = None) -> Iterator[Writer]:
    """Lock the library, creating it if need be. With `on_wait`, wait for another writer; else refuse."""
    with closing(Catalogue(folder)) as catalogue:  # a damaged or newer library is refused before any write
        catalogue.check_integrity()
        Snapshot(catalogue)
    try:
        if not catalogue.exists:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
        with _lock(folder, on_wait), _open_writer(folder) as writer:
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
        writer = Writer(catalogue)
        writer.sweep()
        try:
            yield writer
            writer.commit()
        finally:
            catalogue.roll_back()
            writer.sweep()


@contextmanager
def _lock(folder: Path, on_wait: Callable[[str], None] | None) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock, holder = FileLock(folder / "writer.lock"), folder / "writer.txt"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        who = holder.read_text(errors="replace") if holder.exists() else "another process"
        if on_wait is None:
            raise ShotfindError(f"{who} is changing the library {folder}: try again when it has finished") from None
        on_wait(who)
        lock.acquire(poll_interval=0.25)
    try:
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()}")
        yield
    finally:
        lock.release()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
