"""The table of marks. A mark belongs to a video, whichever files hold it."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Literal, NamedTuple

from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import KnownFile

Kind = Literal["basket", "seen"]
FORMER_FILE = -1  # in place of the size of a file that no longer holds the video


class StoredMark(NamedTuple):
    id: int
    video: int
    time: float
    start: float
    end: float


def of_kind(catalogue: Catalogue, kind: Kind) -> list[tuple[StoredMark, list[KnownFile]]]:
    """In the order of marking, each with its video's files. A video that none holds has its former one."""
    rows = catalogue.query(
        "SELECT marks.rowid, marks.video, time, start, end, coalesce(path, former_path), coalesce(size, ?), mtime_ns"
        " FROM marks JOIN videos ON id = marks.video LEFT JOIN files ON files.video = id"
        " WHERE kind = ? ORDER BY marks.rowid, path",
        *(FORMER_FILE, kind),
    )
    found: dict[StoredMark, list[KnownFile]] = {}
    for *mark, path, size, mtime_ns in rows:
        found.setdefault(StoredMark(*mark), []).append(KnownFile(os.fsdecode(path), size, mtime_ns))
    return list(found.items())


def of_video(catalogue: Catalogue, video: int) -> list[StoredMark]:
    rows = catalogue.query("SELECT rowid, video, time, start, end FROM marks WHERE video = ?", video)
    return [StoredMark(*row) for row in rows]


def at(catalogue: Catalogue, kind: Kind, path: str, time: float) -> list[tuple[StoredMark, bool]]:
    """The marks at that time of the file, each with whether it is on a video that the file no longer holds."""
    rows = catalogue.query(
        "SELECT marks.rowid, video, time, start, end, former_path NOT NULL FROM marks JOIN videos ON id = video"
        " WHERE kind = ?1 AND abs(time - ?3) < 0.001"
        " AND video IN (SELECT video FROM files WHERE path = ?2 UNION SELECT id FROM videos WHERE former_path = ?2)",
        *(kind, os.fsencode(path), time),
    )
    return [(StoredMark(*row[:-1]), bool(row[-1])) for row in rows]


def put(catalogue: Catalogue, kind: Kind, video: int, time: float, start: float, end: float) -> None:
    catalogue.change(
        "INSERT INTO marks VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (kind, video, time) DO UPDATE SET start = excluded.start, end = excluded.end",
        *(kind, video, time, start, end),
    )


def delete(catalogue: Catalogue, mark: int) -> None:
    catalogue.change("DELETE FROM marks WHERE rowid = ?", mark)


def hand_over(catalogue: Catalogue, marks: Collection[StoredMark], old: int, new: int) -> None:
    """They keep their order. Where the new video has a mark at the same frame, that one stays."""
    same = "WHERE rowid = ?1 AND video = ?2 AND time = ?3"  # a rowid is used again once its mark is removed
    keys = [(mark.id, old, mark.time) for mark in marks]
    catalogue.change_many(f"UPDATE OR IGNORE marks SET video = ?4 {same}", [(*key, new) for key in keys])
    catalogue.change_many(f"DELETE FROM marks {same}", keys)
