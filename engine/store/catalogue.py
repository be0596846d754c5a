"""A library's SQLite file. It keeps the rollback journal, since WAL is unsafe on NFS."""

from __future__ import annotations

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from shotfind.engine.errors import ShotfindError
from shotfind.engine.store.migrations import FORMAT_VERSION, migrate
from shotfind.engine.whole_file import whole_file

FILE_NAME = "catalogue.sqlite"
POLL_SECONDS = 0.002  # how often a connection that waits to write looks for its turn
_APPLICATION_ID = 0x53484F54  # "SHOT"
_BUSY_SECONDS = 60


class DamagedLibrary(ShotfindError):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"the library {folder} is damaged ({cause}) and was left untouched: "
            "restore it from a backup, or index into a new --library"
        )


class _Busy(ShotfindError):
    pass


class Catalogue:
    """One connection, which threads may share. A library that does not exist yet reads as an empty one.

    One of an older format is brought up to date by `upgrade`, and until then it is read through a copy in memory.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.exists = _holds_library(folder)
        self._lock = threading.RLock()
        self._copied_at: tuple[int, int] | None = None
        with self._translated_errors():
            self._connection = self._connect() if self.exists else _new_catalogue(":memory:")
            self.is_old = self._checked_format() < FORMAT_VERSION
        if not self.is_old:
            self.query("PRAGMA foreign_keys = ON")

    @classmethod
    def for_reading(cls, folder: Path) -> Catalogue:
        """Upgrades an old library if nothing is in the way: a running indexer, a full disk, or a lack of access."""
        catalogue = cls(folder)
        if catalogue.is_old:
            with suppress(ShotfindError):
                catalogue.lock_and_upgrade()
        if catalogue.is_old:
            catalogue._read_a_copy()
        return catalogue

    def lock_and_upgrade(self) -> None:
        from shotfind.engine.store.lock import writer_lock

        self.check_integrity()
        try:
            with writer_lock(self.folder):
                self.upgrade()
        except OSError as error:
            raise _no_access(self.folder, error.strerror) from error

    def upgrade(self) -> None:
        """The caller holds the writer's lock."""
        with self._translated_errors():
            migrate(self._connection, self.folder)
        self.is_old = False
        self.query("PRAGMA foreign_keys = ON")

    @property
    def is_outdated(self) -> bool:
        """Whether this is an empty stand-in or a copy, and the folder now holds something else."""
        if not self.exists:
            return _holds_library(self.folder)
        return self._copied_at is not None and self._copied_at != self._stamp()

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._translated_errors():
            return self._connection.execute(sql, parameters).fetchall()

    def values(self, sql: str, *parameters: object) -> list[Any]:
        """The rows of a query for one column."""
        return [value for (value,) in self.query(sql, *parameters)]

    def change(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        """Runs inside a transaction that lasts until `commit`."""
        with self._translated_errors():
            self._begin()
            return self._connection.execute(sql, parameters)

    def change_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):
            with self._translated_errors():
                self._begin()
                self._connection.executemany(sql, rows)

    @property
    def has_changes(self) -> bool:
        return self._connection.in_transaction

    def commit(self) -> None:
        with self._translated_errors():
            self._connection.commit()

    def roll_back(self) -> None:
        with self._translated_errors():
            self._connection.rollback()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Reads inside see one state of the library."""
        with self._translated_errors(), self._connection:
            self._connection.execute("BEGIN")
            yield

    def setting(self, name: str, default: Any = None) -> Any:
        found = self.values("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0]) if found else default

    def set(self, name: str, value: object) -> None:
        if value != self.setting(name):
            self.change("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def check_integrity(self) -> None:
        with self.transaction():
            if (verdict := self.values("PRAGMA quick_check(1)")[0]) != "ok":
                raise DamagedLibrary(self.folder, verdict.splitlines()[-1])
            for name, dtype, shape, rows in self.query("SELECT file, dtype, shape, rows FROM columns"):
                file = self.folder / "columns" / name
                if not file.exists():
                    raise DamagedLibrary(self.folder, f"{name} is missing")
                if file.stat().st_size < rows * np.dtype((dtype, tuple(json.loads(shape)))).itemsize:
                    raise DamagedLibrary(self.folder, f"{name} is cut short")

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> sqlite3.Connection:
        return _connect(f"{(self.folder / FILE_NAME).as_uri()}?mode=rw")

    def _read_a_copy(self) -> None:
        self._copied_at = self._stamp()
        with self._translated_errors(), closing(self._connection) as original:
            self._connection = _connect(":memory:")
            original.backup(self._connection)
        self.upgrade()
        self.query("PRAGMA query_only = ON")

    def _stamp(self) -> tuple[int, int]:
        status = (self.folder / FILE_NAME).stat()
        return status.st_size, status.st_ctime_ns

    def _begin(self) -> None:
        """SQLite's own waiting looks so seldom that a mark would miss the gaps between an indexer's commits."""
        if self.has_changes:
            return
        deadline = time.monotonic() + _BUSY_SECONDS
        self.query("PRAGMA busy_timeout = 0")
        try:
            while time.monotonic() < deadline:
                with suppress(_Busy):
                    self.query("BEGIN IMMEDIATE")
                    return
                time.sleep(POLL_SECONDS)
            self.query("BEGIN IMMEDIATE")
        finally:
            self.query(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def _checked_format(self) -> int:
        if self.values("PRAGMA application_id") != [_APPLICATION_ID]:
            raise DamagedLibrary(self.folder, f"{FILE_NAME} is not a catalogue")
        version: int = self.values("PRAGMA user_version")[0]
        if version > FORMAT_VERSION:
            raise ShotfindError(
                f"the library {self.folder} has format {version}, and this shotfind reads up to "
                f"{FORMAT_VERSION}: upgrade shotfind"
            )
        return version

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise _translated(error, self.folder) from error


def create(folder: Path) -> None:
    """Give `folder` an empty catalogue."""
    with whole_file(folder / FILE_NAME) as draft:
        try:
            _new_catalogue(draft.as_uri()).close()
        except sqlite3.DatabaseError as error:
            raise _translated(error, folder) from error


def _translated(error: sqlite3.DatabaseError, folder: Path) -> ShotfindError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return DamagedLibrary(folder, error)
        case sqlite3.SQLITE_BUSY:
            return _Busy(f"another program keeps the library {folder} locked: try again when it has finished")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return _no_access(folder, error)
    return ShotfindError(f"SQLite {sqlite3.sqlite_version} could not use the library {folder}: {error}")


def _no_access(folder: Path, cause: object) -> ShotfindError:
    return ShotfindError(f"cannot use the library {folder} ({cause}): check its permissions and free space")


def _connect(address: str) -> sqlite3.Connection:
    return sqlite3.connect(address, _BUSY_SECONDS, uri=True, isolation_level=None, check_same_thread=False)


def _new_catalogue(address: str) -> sqlite3.Connection:
    connection = _connect(address)
    schema = Path(__file__).with_name("schema.sql").read_text()
    marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
    connection.executescript(f"BEGIN; {marks} {schema} COMMIT;")
    return connection


def _holds_library(folder: Path) -> bool:
    try:
        names = {entry.name for entry in folder.iterdir()}
    except FileNotFoundError:
        return False
    except OSError as error:
        raise ShotfindError(f"cannot open the library {folder}: {error.strerror}") from error
    if FILE_NAME in names:
        return True
    if "columns" in names:
        raise DamagedLibrary(folder, f"{FILE_NAME} is missing")
    if any(not name.startswith((FILE_NAME, "writer.", ".", "lost+found")) for name in names):
        raise ShotfindError(f"{folder} holds other files and no library: give --library a new or empty folder")
    return False
