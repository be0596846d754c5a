"""A library's SQLite file. It keeps the rollback journal, since WAL is unsafe on NFS."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from shotfind.engine.errors import ShotfindError

FORMAT_VERSION = 1
FILE_NAME = "catalogue.sqlite"
_APPLICATION_ID = 0x53484F54  # "SHOT"
_BUSY_SECONDS = 60


class DamagedLibrary(ShotfindError):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"the library {folder} is damaged ({cause}) and was left untouched: "
            "restore it from a backup, or index into a new --library"
        )


class Catalogue:
    """One connection, which threads may share. A library that does not exist yet reads as an empty one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.exists = _holds_library(folder)
        self._lock = threading.RLock()
        with self._translated_errors():
            address = f"{(folder / FILE_NAME).as_uri()}?mode=rw" if self.exists else ":memory:"
            self._connection = sqlite3.connect(
                address, _BUSY_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )
            if not self.exists:
                _lay_out(self._connection)
        self._check_version()
        self.query("PRAGMA foreign_keys = ON")

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._translated_errors():
            return self._connection.execute(sql, parameters).fetchall()

    def change(self, sql: str, *parameters: object) -> list[Any]:
        """Like `query`, inside a transaction that lasts until `commit`."""
        with self._lock:
            self._begin()
            return self.query(sql, *parameters)

    def change_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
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
        """Reads inside see one state of the library; changes inside are stored together or not at all."""
        with self._translated_errors(), self._connection:
            self._connection.execute("BEGIN")
            yield

    def setting(self, name: str, default: Any = None) -> Any:
        found = self.query("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: object) -> None:
        self.change("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def check_integrity(self) -> None:
        ((verdict,),) = self.query("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise DamagedLibrary(self.folder, verdict.splitlines()[-1])

    def close(self) -> None:
        self._connection.close()

    def _begin(self) -> None:
        if not self._connection.in_transaction:
            self.query("BEGIN IMMEDIATE")

    def _check_version(self) -> None:
        if self.query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise DamagedLibrary(self.folder, f"{FILE_NAME} is not a catalogue")
        ((version,),) = self.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ShotfindError(
                f"the library {self.folder} has format {version}, and this shotfind reads up to "
                f"{FORMAT_VERSION}: upgrade shotfind"
            )

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise DamagedLibrary(self.folder, error) from error
            if isinstance(error, sqlite3.OperationalError):
                raise ShotfindError(
                    f"cannot use the library {self.folder} ({error}): check its permissions and free space"
                ) from error
            raise


def create(folder: Path) -> None:
    """Give `folder` an empty catalogue, which appears whole or not at all."""
    draft = folder / f"{FILE_NAME}.draft"
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(":memory:")) as connection:
        _lay_out(connection)
        draft.write_bytes(connection.serialize())
    draft.rename(folder / FILE_NAME)


def _lay_out(connection: sqlite3.Connection) -> None:
    connection.executescript(
        f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        + Path(__file__).with_name("schema.sql").read_text()
    )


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
