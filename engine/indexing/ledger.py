"""Enters what the pixel pass finds into the library."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotfind.engine.descriptors import color_grid, scenes, thumbnail
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.embed import unembedded
from shotfind.engine.indexing.survey import Survey
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.models.model import Model
from shotfind.engine.store import lines
from shotfind.engine.store.writer import Writer


class Video(NamedTuple):
    id: int
    decoded: bool
    spans_done: int
    end_row: int


class Ledger:
    def __init__(self, writer: Writer, model: Model) -> None:
        self._writer = writer
        self._catalogue = writer.catalogue
        self._model = model
        self._missing: dict[int, dict[bytes, int]] = {}

    def link(self, file: FoundFile, fingerprint: bytes) -> Video:
        """Tie a file to its content. If it has moved, its old path goes; a copy's stays, even when offline."""
        self._catalogue.change("INSERT OR IGNORE INTO videos (fingerprint) VALUES (?)", fingerprint)
        (row,) = self._catalogue.query(
            "SELECT id, decoded, spans_done, first_row + key_frames FROM videos WHERE fingerprint = ?",
            fingerprint,
        )
        video = Video(*row)
        path, inode = os.fsencode(file.path), _inode(file.path)
        if not self._catalogue.query("SELECT 1 FROM files WHERE path = ? AND video = ?", path, video.id):
            self._catalogue.change("DELETE FROM files WHERE path = ?", path)  # with its sidecars' lines
            for other, other_inode in self._missing_copies(video.id).copy().items():
                if other_inode == inode or _has_neighbours(other):
                    self._catalogue.change("DELETE FROM files WHERE path = ?", other)
                    del self._missing[video.id][other]
        self._enter(file, video=video.id, failure=None, inode=inode)
        return video

    def fail(self, file: FoundFile, reason: str) -> None:
        self._enter(file, video=None, failure=reason.encode(errors="replace").decode(), inode=None)

    def _missing_copies(self, video_id: int) -> dict[bytes, int]:
        """Their inodes, by path. The disk is asked once a run, since a video may have thousands of copies."""
        if video_id not in self._missing:
            copies = self._catalogue.query("SELECT path, inode FROM files WHERE video = ?", video_id)
            self._missing[video_id] = {path: inode for path, inode in copies if not os.path.lexists(path)}
        return self._missing[video_id]

    def _enter(self, file: FoundFile, video: int | None, failure: str | None, inode: int | None) -> None:
        path = os.fsencode(file.path)
        self._catalogue.change("INSERT OR IGNORE INTO files (path, size, mtime_ns, ctime_ns) VALUES (?, 0, 0, 0)", path)
        self._catalogue.change(
            "UPDATE files SET size = ?, mtime_ns = ?, ctime_ns = ?, video = ?, failure = ?, inode = ? WHERE path = ?",
            *(*file[1:], video, failure, inode, path),
        )

    def begin(self, video_id: int, survey: Survey) -> None:
        """Start a video at the end of the columns. Any rows that it had are left for a prune."""
        recorded = survey.footage.recorded and survey.footage.recorded.date().isoformat()
        self._catalogue.change(
            "UPDATE videos SET first_row = ?, key_frames = 0, spans_done = 0, damage = NULL, duration = 0,"
            " recorded = ? WHERE id = ?",
            *(self._writer.length(), recorded, video_id),
        )
        self._catalogue.change("DELETE FROM spool WHERE video = ?", video_id)
        lines.replace_lines(self._catalogue, video_id, "embedded", [survey.lines])

    def append(self, video_id: int, path: Path) -> tuple[int, int]:
        """Add a chunk to the video, and queue it for the model. Returns its rows and pictures."""
        chunk = chunks.load(path)
        del chunk[chunks.MODEL_PICTURES]
        thumbnails = chunks.unpack(chunk.pop(chunks.THUMBNAILS))
        first, count, pictures = self.key_frames(video_id), len(thumbnails), int(chunk["own_embedding"].sum())
        last_row = self._writer.length() - 1
        if first:  # another worker may have had the key-frame before this chunk
            pair = thumbnails[0], *self._writer.thumbnails(last_row, 1)
            chunk["change"][0] = color_grid.change(*(color_grid.describe(thumbnail.decode(one)) for one in pair))
        before = self._writer.columns["change"].read(last_row, 1) if first else chunk["change"][:1]
        chunk["cut"] = scenes.cuts_by_pixels(np.concatenate([before, chunk["change"]]))
        self._writer.append(chunk | unembedded(self._model, count))
        self._writer.append_thumbnails(thumbnails)
        self._catalogue.change("UPDATE videos SET key_frames = ? WHERE id = ?", first + count, video_id)
        self._catalogue.change("INSERT INTO spool VALUES (?, ?, ?, ?, ?)", video_id, first, count, pictures, path.name)
        return count, pictures

    def end_span(self, video_id: int, damage: str | None, decoded_until: float, is_last: bool) -> str | None:
        """Returns the first damage in the video so far."""
        ((first_damage,),) = self._catalogue.change(
            "UPDATE videos SET spans_done = (spans_done + 1) * ?, decoded = ?, damage = coalesce(damage, ?),"
            " duration = max(duration, ?) WHERE id = ? RETURNING damage",
            *(not is_last, is_last, damage, decoded_until, video_id),
        )
        return str(first_damage) if first_damage else None

    def key_frames(self, video_id: int) -> int:
        return int(self._catalogue.query("SELECT key_frames FROM videos WHERE id = ?", video_id)[0][0])


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino % 2**63
    except OSError:
        return -1


def _has_neighbours(path: bytes) -> bool:
    """Whether a missing file's folder is in use, so that its drive cannot simply be unplugged."""
    try:
        with os.scandir(os.path.dirname(path)) as entries:
            return any(entries)
    except OSError:
        return False
