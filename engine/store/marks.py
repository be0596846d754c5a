"""The tables of baskets and marks. A mark belongs to a video, whichever files hold it.

Videos are named by their fingerprints, since a reader's own baskets are in another catalogue than the library's.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import KnownFile

SEEN = 0  # in place of a basket's id
UNDONE = -1  # in place of the number of the change that removed a row


class StoredBasket(NamedTuple):
    id: int
    name: str
    removed: int = 0


class StoredMark(NamedTuple):
    id: int  # 0 until it is stored
    fingerprint: bytes
    former_path: bytes | None  # where the video last was, if the catalogue has no file that holds it
    time: float
    start: float
    end: float
    note: str
    place: int
    hit_start: float
    removed: int = 0


Row = StoredBasket | StoredMark
_MARKS = f"SELECT marks.{', '.join(StoredMark._fields)} FROM marks JOIN videos ON videos.id = video"
# The columns that change together.
_GROUPS = {
    StoredBasket: (("name",), ("removed",)),
    StoredMark: (("start", "end"), ("note",), ("place",), ("hit_start",), ("removed",)),
}


def changes(catalogue: Catalogue) -> int:
    """How many there have been to baskets and marks."""
    return int(catalogue.setting("mark changes", 0))


def begin_change(catalogue: Catalogue) -> int:
    """Keeps other writers out until the commit, so that what is read meanwhile stays true. Returns its number."""
    catalogue.change("INSERT OR IGNORE INTO settings VALUES ('mark changes', 0)")
    catalogue.set("mark changes", number := changes(catalogue) + 1)
    return number


def baskets(catalogue: Catalogue) -> list[StoredBasket]:
    """The oldest first, with the removed ones."""
    return [StoredBasket(*row) for row in catalogue.query("SELECT id, name, removed FROM baskets ORDER BY id")]


def add_basket(catalogue: Catalogue, name: str) -> StoredBasket:
    return StoredBasket(catalogue.change("INSERT INTO baskets VALUES (NULL, ?, 0)", name).lastrowid or 0, name)


def ensure_basket(catalogue: Catalogue, basket: StoredBasket) -> None:
    catalogue.change("INSERT OR IGNORE INTO baskets VALUES (?, ?, ?)", *basket)


def of_basket(catalogue: Catalogue, basket: int) -> list[StoredMark]:
    """In order, with the removed ones."""
    return [StoredMark(*row) for row in catalogue.query(f"{_MARKS} WHERE basket = ? ORDER BY place, marks.id", basket)]


def of_video(catalogue: Catalogue, video: int) -> list[StoredMark]:
    return [StoredMark(*row) for row in catalogue.query(f"{_MARKS} WHERE video = ?", video)]


def add(catalogue: Catalogue, basket: int, mark: StoredMark) -> StoredMark:
    """The catalogue must know its video."""
    sql = "INSERT INTO marks VALUES (NULL, ?, (SELECT id FROM videos WHERE fingerprint = ?), ?, ?, ?, ?, ?, ?, ?)"
    return mark._replace(id=catalogue.change(sql, basket, mark.fingerprint, *mark[3:]).lastrowid or 0)


def update(catalogue: Catalogue, old: Row, new: Row) -> bool:
    """Set the values that differ, but not those that are no longer the old ones. Says whether any was set.

    Undoing the addition of a mark would lose it for good, so one that has been trimmed or given a note since stays.
    """
    table, count = "marks" if isinstance(old, StoredMark) else "baskets", 0
    guards = ("start", "end", "note") if table == "marks" and new.removed == UNDONE else ()
    for names in _GROUPS[type(old)]:
        after = {name: getattr(new, name) for name in names}
        if any(getattr(old, name) != value for name, value in after.items()):
            before = {name: getattr(old, name) for name in ("id", *names, *guards)}
            sql = f"UPDATE {table} SET {' = ?, '.join(after)} = ? WHERE {' = ? AND '.join(before)} = ?"
            count += catalogue.change(sql, *after.values(), *before.values()).rowcount
    return count > 0


def hand_over(catalogue: Catalogue, marks: Collection[StoredMark], old: int, new: int) -> None:
    rows = [(new, mark.id, old) for mark in marks]
    catalogue.change_many("UPDATE marks SET video = ? WHERE id = ? AND video = ?", rows)


def fingerprint_at(catalogue: Catalogue, path: str) -> bytes | None:
    sql = "SELECT fingerprint FROM files JOIN videos ON id = video WHERE path = ?"
    return next(iter(catalogue.values(sql, os.fsencode(path))), None)


def files_of(catalogue: Catalogue, fingerprint: bytes) -> list[KnownFile]:
    sql = "SELECT path, size, mtime_ns FROM files JOIN videos ON id = video WHERE fingerprint = ? ORDER BY path"
    return [KnownFile(os.fsdecode(path), *stamp) for path, *stamp in catalogue.query(sql, fingerprint)]


def note_video(catalogue: Catalogue, fingerprint: bytes, path: bytes | None) -> int:
    """For a reader's own catalogue, which has no files: enter the video, or its new path. Returns its id."""
    catalogue.change("INSERT OR IGNORE INTO videos (fingerprint) VALUES (?)", fingerprint)
    catalogue.change("UPDATE videos SET former_path = ? WHERE fingerprint = ?", path, fingerprint)
    return int(catalogue.values("SELECT id FROM videos WHERE fingerprint = ?", fingerprint)[0])


def keep_frames(catalogue: Catalogue, video: int, frames: Iterable[tuple[float, bytes]]) -> None:
    catalogue.change_many("INSERT OR IGNORE INTO marked_frames VALUES (?, ?, ?)", ((video, *one) for one in frames))


def kept_frames(catalogue: Catalogue, fingerprint: bytes) -> list[tuple[float, bytes]]:
    """Their times and JPEGs, in order of time."""
    sql = "SELECT time, jpeg FROM marked_frames JOIN videos ON id = video WHERE fingerprint = ? ORDER BY time"
    return catalogue.query(sql, fingerprint)
