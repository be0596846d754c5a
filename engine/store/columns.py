"""Columns: plain files of little-endian rows of one width. Row n of every column is about the same key-frame."""

from __future__ import annotations

import fcntl
import json
import math
import mmap
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.store.catalogue import Catalogue, DamagedLibrary

Rows = NDArray[np.int64]
BLOCK = 64  # rows; a blocked column keeps each field of this many rows together, so that scans vectorise
WITH_KEY_FRAMES = 0  # in place of an analysis's id, for the columns that are written as the rows are added


class Column(NamedTuple):
    """What an analysis declares, and a ranker asks a snapshot for."""

    name: str
    dtype: type[np.generic]
    shape: tuple[int, ...] = ()  # of one row
    blocked: bool = False

    def layout(self, rows: int) -> tuple[int, ...]:
        """The shape of so many rows, as they lie on disk."""
        return (-(-rows // BLOCK), *self.shape, BLOCK) if self.blocked else (rows, *self.shape)


# The columns that come with the key-frames. Each other analysis declares its own.
TIME = Column("time", np.float64)
CUT = Column("cut", np.bool_)  # a scene starts here
# When its shot starts and ends, without transitions: infinite if that is far off, and zeros if shots are unknown.
SHOT = Column("shot", np.float64, (2,))
POSTER = Column("poster", np.bool_)  # it stands for its shot
CHANGE = Column("change", np.uint8)  # the percentage of the picture that differs from the key-frame before
BLANK = Column("blank", np.bool_)  # it shows one colour
OWN_EMBEDDING = Column("own_embedding", np.bool_)  # the model sees it
# For the other rows: how many rows away their embedding was made. 0 means at the last row that has its own.
EMBEDDING_FROM = Column("embedding_from", np.int8)
KEPT_EMBEDDING = Column("kept_embedding", np.bool_)  # copied from this very frame's row, when the video was redone
MOTION = Column("motion", np.uint8, (500,))  # 5 × 10 × 10; a library that began in format 1 keeps 5 × 20 × 20
THUMBNAIL = Column("thumbnail", np.int64, (2,))  # its offset and size in THUMBNAIL_BYTES
THUMBNAIL_BYTES = Column("thumbnail_bytes", np.uint8)  # the one column whose rows are not key-frames
JUMP = Column("jump", np.uint8)  # only format 1 wrote it, and had no shots: tenths of a second until a cut, or 0
KEY_FRAME_COLUMNS = (
    *(TIME, CUT, SHOT, POSTER, CHANGE, BLANK, MOTION),
    *(OWN_EMBEDDING, EMBEDDING_FROM, KEPT_EMBEDDING, THUMBNAIL, THUMBNAIL_BYTES),
)


@dataclass(frozen=True)
class ColumnFile:
    """One version of a column."""

    column: Column
    analysis: int
    path: Path
    rows: int

    @property
    def size(self) -> int:
        return np.dtype(self.column.dtype).itemsize * math.prod(self.column.layout(self.rows))

    def map(self) -> NDArray[Any]:
        """Read-only: (rows, *shape), or (blocks, *shape, BLOCK) if blocked."""
        with self.path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < self.size:
                raise DamagedLibrary(self.path.parents[1], f"{self.path.name} is cut short")
            with suppress(OSError):  # held for as long as the map: see `delete_unless_read`
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            data = mmap.mmap(file.fileno(), self.size, access=mmap.ACCESS_READ) if self.size else b""
        return np.frombuffer(data, self.column.dtype).reshape(self.column.layout(self.rows))

    def read(self, rows: Rows) -> NDArray[Any]:
        return take(self.map(), rows, self.column)

    def write(self, first: int, values: NDArray[Any]) -> None:
        """Through `write`, not a map: on a full disk that is an error rather than a crash."""
        name, dtype, shape, blocked = self.column
        values = _fitted(values, self.column)
        if values.dtype != dtype or values.shape[1:] != shape or first + len(values) > self.rows:
            raise ValueError(f"{values.dtype}{values.shape} at row {first} does not fit the column {name}")
        row_bytes = values.itemsize * math.prod(shape)
        if blocked:
            first, values = self._whole_blocks(first, values)
        with self.path.open("r+b") as file:
            file.seek(first * row_bytes)
            file.write(values.tobytes())

    def _whole_blocks(self, first: int, values: NDArray[Any]) -> tuple[int, NDArray[Any]]:
        """The first and last blocks are written again with their other rows unchanged."""
        start, end = first - first % BLOCK, first + len(values)
        rows = self.read(np.arange(start, end + -end % BLOCK))
        rows[first - start : end - start] = values
        return start, in_blocks(rows)


def in_blocks(rows: NDArray[Any]) -> NDArray[Any]:
    """Rows as a blocked column maps them, with zeros after the last."""
    padded = np.pad(rows, [(0, -len(rows) % BLOCK)] + [(0, 0)] * (rows.ndim - 1))
    blocks: NDArray[Any] = np.moveaxis(padded.reshape(-1, BLOCK, *rows.shape[1:]), 1, -1).copy()
    blocks.flags.writeable = False  # or kernels would be compiled again
    return blocks


def take(mapped: NDArray[Any], rows: NDArray[np.integer[Any]], column: Column) -> NDArray[Any]:
    """A copy of some rows, as (len(rows), *shape), however the column is laid out."""
    return _fitted(mapped[rows // BLOCK, ..., rows % BLOCK] if column.blocked else mapped[rows], column)


def _fitted(values: NDArray[Any], column: Column) -> NDArray[Any]:
    """Each bin of motion is the mean of 2 × 2 of format 1's. Those are pooled when read, and repeated when written."""
    if column.name != MOTION.name or values.shape[1:] == column.shape:
        return values
    if column == MOTION:
        pairs = values.reshape(-1, 2, 20).sum(axis=1, dtype=np.float32)
        return np.asarray(np.rint((pairs[:, ::2] + pairs[:, 1::2]) / 4), np.uint8).reshape(-1, *column.shape)
    return values.reshape(-1, 5, 10, 10).repeat(2, axis=2).repeat(2, axis=3).reshape(-1, *column.shape)


def jpeg_at(thumbnail_bytes: NDArray[np.uint8], place: NDArray[np.int64]) -> bytes:
    """`place` is a row of THUMBNAIL."""
    offset, size = place
    return thumbnail_bytes[offset : offset + size].tobytes()


def nearest(times: NDArray[np.float64], time: float) -> int:
    """Which of a video's key-frames is nearest to `time`."""
    return int(nearest_each(times, np.array([time]))[0])


def nearest_each(times: NDArray[Any], wanted: NDArray[Any]) -> Rows:
    """Which of the rising `times` is nearest to each that is wanted."""
    return np.asarray(((times[:-1] + times[1:]) / 2).searchsorted(wanted))


def spread_over(times: NDArray[np.float64], start: float, end: float, count: int) -> Rows:
    """Up to `count` of a video's key-frames, evenly from `start` to `end`."""
    return np.unique(np.linspace(nearest(times, start), nearest(times, end), count).round().astype(np.int64))


def shot_starts(
    times: NDArray[np.float64], shots: NDArray[np.float64], before: float | None = None
) -> NDArray[np.bool_]:
    """Which of these key-frames are the first of their shot. `before` is the time of the one before them, if any."""
    return np.append(before is None or shots[0, 0] > before, shots[1:, 0] > times[:-1])


def embedding_sources(own: NDArray[np.bool_], offsets: NDArray[np.int8]) -> Rows:
    """For each of a video's key-frames, the one whose embedding it has."""
    frames = np.arange(len(own))
    return np.where(offsets != 0, frames + offsets, np.maximum.accumulate(frames * own))


def delete_unless_read(path: Path) -> None:
    """Leave a file that a reader on another host has mapped, since deleting it would kill that reader by SIGBUS.

    NFS turns a reader's `flock` into the kind of lock that `lockf` meets. On a local Linux disk the two kinds ignore
    each other, and there a deleted file stays whole for its readers.
    """
    with suppress(OSError), path.open("r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return
    with suppress(OSError):
        path.unlink()


def column_files(catalogue: Catalogue) -> list[ColumnFile]:
    """Older versions first."""
    rows = catalogue.query("SELECT name, dtype, shape, blocked, analysis, file, rows FROM columns ORDER BY analysis")
    return [
        ColumnFile(
            Column(name, np.dtype(dtype).type, tuple(json.loads(shape)), bool(blocked)),
            analysis,
            catalogue.folder / "columns" / file,
            count,
        )
        for name, dtype, shape, blocked, analysis, file, count in rows
    ]


def record_column(catalogue: Catalogue, file: ColumnFile) -> None:
    name, dtype, shape, blocked = file.column
    catalogue.change(
        "INSERT OR REPLACE INTO columns VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(name, file.analysis, file.path.name, np.dtype(dtype).str, json.dumps(shape), blocked, file.rows),
    )
