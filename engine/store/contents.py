"""The sizes and digests by which a file is matched with a video."""

from __future__ import annotations

import os
from collections.abc import Container

from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import stamp


class _EverySize:
    def __contains__(self, _: object) -> bool:
        return True


def add(catalogue: Catalogue, video: int, size: int, digest: bytes | None) -> None:
    catalogue.change("INSERT INTO contents VALUES (?, ?, ?)", video, size, digest)


def set_digest(catalogue: Catalogue, video: int, digest: bytes) -> None:
    catalogue.change("UPDATE contents SET digest = ? WHERE video = ?", digest, video)


def video_with(catalogue: Catalogue, sha256: bytes, digest: bytes | None) -> int | None:
    """Format 1 has left only the first of the two, as the fingerprint."""
    sql = "SELECT id FROM videos WHERE fingerprint = ? UNION ALL SELECT video FROM contents WHERE digest = ?"
    return next(iter(catalogue.values(sql, sha256, digest)), None)


def moved_before_digest(catalogue: Catalogue, size: int, mtime_ns: int, sample: bytes, inode: int) -> int | None:
    """The video whose file this was, if it was moved before all of it had been hashed."""
    sql = (
        "SELECT video FROM contents JOIN files USING (video)"
        " WHERE digest IS NULL AND files.size = ? AND mtime_ns = ? AND sample = ? AND inode = ?"
    )
    return next(iter(catalogue.values(sql, *stamp(size, mtime_ns), sample, inode)), None)


def sizes(catalogue: Catalogue) -> Container[int]:
    """Those that a file with a known video may have. Format 1 kept none for a video whose file had changed."""
    if catalogue.query("SELECT 1 FROM videos WHERE former_path NOT NULL AND id NOT IN (SELECT video FROM contents)"):
        return _EverySize()
    return set(catalogue.values("SELECT size FROM contents UNION SELECT size FROM files WHERE video NOT NULL"))


def lacks_digest(catalogue: Catalogue, video: int) -> bool:
    return bool(catalogue.query("SELECT 1 FROM contents WHERE video = ? AND digest IS NULL", video))


def without_digest(catalogue: Catalogue) -> dict[int, tuple[str, int, int, int]]:
    """By video: the path, size, mtime and ctime of its file. It has only one, as a copy is known by the digest."""
    rows = catalogue.query(
        "SELECT video, path, files.size, mtime_ns, ctime_ns FROM contents JOIN files USING (video) WHERE digest IS NULL"
    )
    return {video: (os.fsdecode(path), size, mtime, ctime) for video, path, size, mtime, ctime in rows}
