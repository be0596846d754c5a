"""The videos that a library knows: their content, their rows, and their key-frames in the spool."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from shotfind.engine.store import results
from shotfind.engine.store.catalogue import Catalogue


class Replaced(NamedTuple):
    """A video that no file holds any more."""

    id: int
    former_path: str


class Spooled(NamedTuple):
    first: int  # counted from the video's first key-frame
    key_frames: int
    file: str


def with_fingerprint(catalogue: Catalogue, fingerprint: bytes) -> int | None:
    return next(iter(catalogue.values("SELECT id FROM videos WHERE fingerprint = ?", fingerprint)), None)


def add(catalogue: Catalogue, fingerprint: bytes) -> int:
    """A new video, for which every analysis is due."""
    video = int(catalogue.change("INSERT INTO videos (fingerprint) VALUES (?)", fingerprint).lastrowid or 0)
    results.register_video(catalogue, video)
    return video


def rows(catalogue: Catalogue, video: int) -> range:
    ((first, count),) = catalogue.query("SELECT first_row, key_frames FROM videos WHERE id = ?", video)
    return range(first, first + count)


def all_rows(catalogue: Catalogue) -> dict[int, range]:
    """By video, in the order of the rows. The rows that no video has are dead."""
    found = catalogue.query("SELECT id, first_row, key_frames FROM videos WHERE key_frames ORDER BY first_row")
    return {video: range(first, first + count) for video, first, count in found}


def begin(catalogue: Catalogue, video: int, first_row: int, recorded: str | None) -> None:
    """Start the video afresh at that row."""
    catalogue.change(
        "UPDATE videos SET first_row = ?, key_frames = 0, damage = NULL, duration = 0, recorded = ? WHERE id = ?",
        *(first_row, recorded, video),
    )
    catalogue.change("DELETE FROM spool WHERE video = ?", video)


def extend(catalogue: Catalogue, video: int, key_frames: int, pictures: int, spool_file: str) -> None:
    """Count the rows that were just appended, whose pictures for the model are in that file."""
    catalogue.change(
        "INSERT INTO spool SELECT id, key_frames, ?, ?, ? FROM videos WHERE id = ?",
        *(key_frames, pictures, spool_file, video),
    )
    catalogue.change("UPDATE videos SET key_frames = key_frames + ? WHERE id = ?", key_frames, video)


def reach(catalogue: Catalogue, video: int, time: float, damage: str | None = None) -> None:
    """The video has been decoded up to that time. Of its damage, the first is kept."""
    catalogue.change(
        "UPDATE videos SET damage = coalesce(damage, ?), duration = max(duration, ?) WHERE id = ?", damage, time, video
    )


def duration(catalogue: Catalogue, video: int) -> float:
    return float(catalogue.values("SELECT duration FROM videos WHERE id = ?", video)[0])


def damage(catalogue: Catalogue, video: int) -> str | None:
    return next(iter(catalogue.values("SELECT damage FROM videos WHERE id = ?", video)), None)


def move(catalogue: Catalogue, first_rows: Iterable[tuple[int, int]]) -> None:
    """From (video, first row) pairs."""
    catalogue.change_many("UPDATE videos SET first_row = ?2 WHERE id = ?1", first_rows)


def replaced(catalogue: Catalogue) -> list[Replaced]:
    found = catalogue.query("SELECT id, former_path FROM videos WHERE former_path NOT NULL")
    return [Replaced(video, os.fsdecode(path)) for video, path in found]


def as_long_as(catalogue: Catalogue, video: int) -> list[int]:
    """The videos of the same duration that some file holds."""
    return catalogue.values(
        "SELECT id FROM videos WHERE former_path IS NULL AND duration = (SELECT duration FROM videos WHERE id = ?)",
        video,
    )


def delete(catalogue: Catalogue, videos: Collection[int]) -> None:
    """With their marks and lines. No file may hold them."""
    catalogue.change_many("DELETE FROM videos WHERE id = ?", [(video,) for video in videos])


def delete_unless_marked(catalogue: Catalogue, video: int) -> None:
    unmarked = "FROM videos WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM marks WHERE video = ?1 AND NOT removed)"
    if catalogue.query(f"SELECT 1 {unmarked}", video):  # else a run that changes nothing would still commit
        catalogue.change(f"DELETE {unmarked}", video)


def in_spool(catalogue: Catalogue) -> list[int]:
    return catalogue.values("SELECT DISTINCT video FROM spool")


def spooled(catalogue: Catalogue, video: int) -> list[Spooled]:
    found = catalogue.query("SELECT first, count, file FROM spool WHERE video = ? ORDER BY first", video)
    return [Spooled(*row) for row in found]


def spooled_pictures(catalogue: Catalogue) -> int:
    return int(catalogue.values("SELECT total(pictures) FROM spool")[0])


def spool_files(catalogue: Catalogue) -> list[str]:
    return catalogue.values("SELECT file FROM spool")


def unspool(catalogue: Catalogue, video: int, key_frames: int) -> list[str]:
    """Drop the entries for the video's first so many key-frames. Returns their files."""
    passed = "FROM spool WHERE video = ? AND first + count <= ?"
    files = catalogue.values(f"SELECT file {passed}", video, key_frames)
    catalogue.change(f"DELETE {passed}", video, key_frames)
    return files
