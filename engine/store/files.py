"""The folders and files that a library knows, and what has become of them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from shotfind.engine.paths import resolve
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.results import MAX_TRIES

CHANGED_FILES = "files that changed since they were indexed are left out: index again"

State = Literal["ready", "pending", "partial", "failed", "offline"]
Presence = Literal["present", "offline", "changed"]
_SAMPLED_BLOCKS = 64


def stamp(size: int, *nanoseconds: int) -> tuple[int, ...]:
    """As the catalogue holds it: SQLite's integers reach only from the year 1677 to 2262."""
    return size, *(max(-(2**63), min(time, 2**63 - 1)) for time in nanoseconds)


def sample(path: str) -> bytes:
    """A hash of evenly spread blocks, which are a sixteenth of a small file and 4 MB of a large one."""
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.sha256(str(size).encode())
        block = min(max(size // (16 * _SAMPLED_BLOCKS), 4096), 65536)
        for number in range(_SAMPLED_BLOCKS):
            digest.update(os.pread(file.fileno(), block, max(size - block, 0) * number // (_SAMPLED_BLOCKS - 1)))
    return digest.digest()


class KnownFile(NamedTuple):
    path: str
    size: int
    mtime_ns: int

    def presence(self) -> Presence:
        """Asked of the disk each time, since drives come and go between runs of the indexer."""
        try:
            status = os.stat(self.path)
        except OSError:
            return "offline"
        return "present" if stamp(status.st_size, status.st_mtime_ns) == self[1:] else "changed"


class Entry(NamedTuple):
    """What a scan needs to know of a file."""

    size: int
    mtime_ns: int
    ctime_ns: int
    video: int | None
    tries: int
    sample: bytes | None
    inode: int | None
    sidecars: str
    excluded: bool


@dataclass(frozen=True)
class VideoFile:
    video: Path
    state: State
    reason: str | None
    duration: float | None
    key_frames: int


@dataclass(frozen=True)
class Failure:
    video: Path
    analysis: str | None  # None if the file could not be read at all
    reason: str


def roots(catalogue: Catalogue) -> list[str]:
    return [os.fsdecode(path) for path in catalogue.values("SELECT path FROM roots ORDER BY path")]


def set_roots(catalogue: Catalogue, wanted: Collection[str]) -> None:
    known = set(roots(catalogue))
    catalogue.change_many("INSERT INTO roots VALUES (?)", _keys(set(wanted) - known))
    catalogue.change_many("DELETE FROM roots WHERE path = ?", _keys(known - set(wanted)))


def links(catalogue: Catalogue) -> dict[str, str]:
    return {
        os.fsdecode(link): os.fsdecode(target) for link, target in catalogue.query("SELECT path, target FROM links")
    }


def record_links(catalogue: Catalogue, targets: Mapping[str, str]) -> None:
    pairs = ((os.fsencode(link), os.fsencode(target)) for link, target in targets.items())
    catalogue.change_many("INSERT OR REPLACE INTO links VALUES (?, ?)", pairs)


def with_linked(catalogue: Catalogue, paths: Sequence[str]) -> tuple[str, ...]:
    """The paths, and what the symlinks inside them lead to."""
    reached, waiting = dict.fromkeys(paths), [resolve(path) for path in paths]
    while waiting:
        for target in catalogue.values("SELECT target FROM links WHERE path > ? AND path < ?", *_inside(waiting.pop())):
            if os.fsdecode(target) not in reached:
                reached[os.fsdecode(target)] = None
                waiting.append(os.fsdecode(target))
    return tuple(reached)


def forget_links(catalogue: Catalogue, folder: str) -> None:
    catalogue.change("DELETE FROM links WHERE path > ? AND path < ?", *_inside(folder))


def entries(catalogue: Catalogue) -> dict[str, Entry]:
    rows = catalogue.query(f"SELECT path, {', '.join(Entry._fields)} FROM files")
    return {os.fsdecode(row[0]): Entry._make(row[1:]) for row in rows}


def add(catalogue: Catalogue, files: Iterable[tuple[str, int, int, int]]) -> None:
    """Enter files that have not been read yet, by their path, size, mtime and ctime."""
    rows = ((os.fsencode(path), *stamp(*numbers)) for path, *numbers in files)
    catalogue.change_many("INSERT INTO files (path, size, mtime_ns, ctime_ns) VALUES (?, ?, ?, ?)", rows)


def set_each(catalogue: Catalogue, field: Literal["sidecars", "excluded"], values: Mapping[str, object]) -> None:
    rows = ((value, os.fsencode(path)) for path, value in values.items())
    catalogue.change_many(f"UPDATE files SET {field} = ? WHERE path = ?", rows)


def set_content(catalogue: Catalogue, file: tuple[str, int, int, int], video: int, sample: bytes, inode: int) -> None:
    """Record what a file holds. A video that it held before, and that no other file holds, keeps its path."""
    path = os.fsencode(file[0])
    before = video_at(catalogue, file[0])
    catalogue.change(
        "UPDATE files SET size = ?, mtime_ns = ?, ctime_ns = ?, video = ?, sample = ?, inode = ?, failure = NULL,"
        " tries = 0 WHERE path = ?",
        *(*stamp(*file[1:]), video, sample, inode, path),
    )
    if before != video:
        catalogue.change("DELETE FROM lines WHERE file = ?", path)
        catalogue.change("UPDATE videos SET former_path = NULL WHERE id = ?", video)
        _note_if_unheld(catalogue, before, path)


def fail(catalogue: Catalogue, file: tuple[str, int, int, int], reason: str) -> None:
    """The file keeps the video that it held, and that one's size and date: a failed read says nothing of its content.

    The tries are counted since its last change.
    """
    path, (size, mtime_ns, ctime_ns) = os.fsencode(file[0]), stamp(*file[1:])
    catalogue.change(
        "UPDATE files SET failure = ?1, tries = 1 + tries * (ctime_ns = ?2), ctime_ns = ?2 WHERE path = ?3",
        *(reason.encode(errors="replace").decode(), ctime_ns, path),
    )
    catalogue.change("UPDATE files SET size = ?, mtime_ns = ? WHERE path = ? AND video IS NULL", size, mtime_ns, path)


def remove(catalogue: Catalogue, paths: Iterable[str]) -> None:
    for path in paths:
        video = video_at(catalogue, path)
        catalogue.change("DELETE FROM files WHERE path = ?", os.fsencode(path))
        _note_if_unheld(catalogue, video, os.fsencode(path))


def without_key_frames(catalogue: Catalogue, paths: Iterable[str]) -> list[str]:
    sql = "SELECT path FROM files LEFT JOIN videos ON id = video WHERE NOT ifnull(key_frames, 0)"
    bare = set(catalogue.values(sql))
    return [path for path in paths if os.fsencode(path) in bare]


def video_at(catalogue: Catalogue, path: str) -> int | None:
    return next(iter(catalogue.values("SELECT video FROM files WHERE path = ?", os.fsencode(path))), None)


def sample_of(catalogue: Catalogue, path: str, video: int) -> bytes | None:
    """As it was when the file was found to hold that video."""
    found = catalogue.values("SELECT sample FROM files WHERE path = ? AND video = ?", os.fsencode(path), video)
    return next(iter(found), None)


def any_under(catalogue: Catalogue, path: str) -> bool:
    found = "SELECT 1 FROM files WHERE path = ? OR path > ? AND path < ? LIMIT 1"
    return any(catalogue.query(found, os.fsencode(one), *_inside(one)) for one in with_linked(catalogue, [path]))


def any_of_size(catalogue: Catalogue, size: int) -> bool:
    return bool(catalogue.query("SELECT 1 FROM files WHERE size = ? LIMIT 1", size))


def inodes(catalogue: Catalogue, video: int) -> dict[str, int]:
    """Of the video's files, by path."""
    rows = catalogue.query("SELECT path, inode FROM files WHERE video = ?", video)
    return {os.fsdecode(path): inode for path, inode in rows}


def sidecars(catalogue: Catalogue, video: int) -> dict[str, str]:
    """Of the video's files, by path, as the last scan of each noted them."""
    rows = catalogue.query("SELECT path, sidecars FROM files WHERE video = ?", video)
    return {os.fsdecode(path): noted for path, noted in rows}


def all_paths(catalogue: Catalogue) -> list[str]:
    return [os.fsdecode(path) for path in catalogue.values("SELECT path FROM files")]


def dates(catalogue: Catalogue, paths: Sequence[str] | None = None) -> list[tuple[int | None, str | None, str, str]]:
    """For each file: its video, the day of recording that its tags give, its path, and the day of its last change."""
    with catalogue.transaction():
        rows = _with_videos(catalogue, "id, recorded, path, date(mtime_ns / 1e9, 'unixepoch', 'localtime')", paths)
    return [(video, recorded, os.fsdecode(path), changed) for video, recorded, path, changed in rows]


def best_copy(files: list[KnownFile], wanted: Callable[[str], bool] = lambda _: True) -> tuple[Path, bool] | None:
    """The path to show for a video, and whether it is offline. None if all its files have changed."""
    offline = None
    for file in files:
        presence = file.presence() if wanted(file.path) else None
        if presence == "present":
            return Path(file.path), False
        if presence == "offline":
            offline = offline or (Path(file.path), True)
    return offline


def listing(catalogue: Catalogue, paths: Sequence[str] | None = None) -> list[VideoFile]:
    with catalogue.transaction():
        fields = "path, size, mtime_ns, failure, excluded, video, damage, duration, key_frames"
        rows = _with_videos(catalogue, fields, paths)
        # In this order, so that of a video's unfinished analyses the one that has failed most is kept.
        unfinished = catalogue.query(
            "SELECT video, failure, tries FROM results WHERE NOT done"
            " AND analysis IN (SELECT max(id) FROM analyses WHERE required GROUP BY name) ORDER BY tries"
        )
    troubles = {video: (failure, tries) for video, failure, tries in unfinished}
    listed = []
    for path, size, mtime_ns, unreadable, excluded, video, damage, duration, key_frames in rows:
        file = KnownFile(os.fsdecode(path), size, mtime_ns)
        presence, (failure, tries) = file.presence(), troubles.get(video, (None, 0))
        state: State = "partial" if damage else "ready"
        reason = damage
        if presence == "offline":
            state, reason = "offline", "the file is not there"
        elif presence == "changed":
            state, reason, duration, key_frames = "pending", "changed since it was indexed", None, 0
        elif unreadable:
            state, reason = "failed", unreadable
        elif tries >= MAX_TRIES:
            state, reason = "partial" if key_frames else "failed", failure
        elif video is None or (video in troubles and not excluded):
            state, reason = "pending", failure and f"{failure}; the next run tries again"
        listed.append(VideoFile(Path(file.path), state, reason, duration or None, key_frames or 0))
    return listed


def _with_videos(catalogue: Catalogue, fields: str, paths: Sequence[str] | None) -> list[Any]:
    """Fields of those files and of their videos; with None, of all files by path."""
    select = f"SELECT {fields} FROM files LEFT JOIN videos ON id = video"
    if paths is None:
        return catalogue.query(f"{select} ORDER BY path")
    return [row for key in _keys(paths) for row in catalogue.query(f"{select} WHERE path = ?", *key)]


def count_unread(catalogue: Catalogue) -> int:
    return int(catalogue.values("SELECT count(*) FROM files WHERE video IS NULL AND failure IS NULL")[0])


def failures(catalogue: Catalogue) -> list[Failure]:
    """By path."""
    rows = catalogue.query(
        "SELECT path, NULL, failure FROM files WHERE failure NOT NULL UNION ALL"
        " SELECT path, name, results.failure FROM results JOIN files USING (video) JOIN analyses ON id = analysis"
        " WHERE NOT done AND results.failure NOT NULL AND id IN (SELECT max(id) FROM analyses GROUP BY name) ORDER BY 1"
    )
    return [Failure(Path(os.fsdecode(path)), analysis, reason) for path, analysis, reason in rows]


def _note_if_unheld(catalogue: Catalogue, video: int | None, path: bytes) -> None:
    catalogue.change(
        "UPDATE videos SET former_path = ?1 WHERE id = ?2 AND NOT EXISTS (SELECT 1 FROM files WHERE video = ?2)",
        *(path, video),
    )


def _keys(paths: Iterable[str]) -> list[tuple[bytes]]:
    return [(os.fsencode(path),) for path in paths]


def _inside(folder: str) -> tuple[bytes, bytes]:
    """Every path in the folder sorts between these two, as "0" is the character after "/"."""
    name = os.fsencode(folder).rstrip(b"/")
    return name + b"/", name + b"0"
