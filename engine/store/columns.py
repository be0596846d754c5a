"""Fixed-width columns: plain files of little-endian rows, one row for each key-frame."""

from __future__ import annotations

import json
import math
import mmap
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.store.catalogue import Catalogue, DamagedLibrary

BLOCK = 64  # rows; a blocked column keeps each field of this many rows together, so that scans vectorise
BLOCKED = {"signature"}
THUMBNAIL_BYTES = "thumbnail_bytes"  # the one column whose rows are bytes; `thumbnail` has offsets and sizes


@dataclass(frozen=True)
class Column:
    name: str
    path: Path
    dtype: np.dtype[Any]
    shape: tuple[int, ...]  # of one row
    blocked: bool
    rows: int

    @property
    def row_bytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.shape)

    def map(self) -> NDArray[Any]:
        """Read-only: (rows, *shape), or (blocks, *shape, BLOCK) if blocked."""
        shape = (-(-self.rows // BLOCK), *self.shape, BLOCK) if self.blocked else (self.rows, *self.shape)
        size = self.dtype.itemsize * math.prod(shape)
        with self.path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < size:
                raise DamagedLibrary(self.path.parents[1], f"{self.path.name} is cut short")
            data = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) if size else b""
        return np.frombuffer(data, self.dtype).reshape(shape)

    def read(self, first: int, count: int) -> NDArray[Any]:
        """(count, *shape), however the column is laid out."""
        return take(self.map(), np.arange(first, first + count), self.blocked)

    def write(self, first: int, values: NDArray[Any]) -> None:
        """Through `write`, not a map: on a full disk that is an error rather than a crash."""
        if (values.dtype, values.shape[1:]) != (self.dtype, self.shape):
            raise ValueError(f"{self.name} holds {self.dtype}{self.shape}, not {values.dtype}{values.shape}")
        if self.blocked:
            first, values = self._whole_blocks(first, values)
        with self.path.open("r+b") as file:
            file.seek(first * self.row_bytes)
            file.write(values.tobytes())

    def _whole_blocks(self, first: int, values: NDArray[Any]) -> tuple[int, NDArray[Any]]:
        """Appending rewrites the last block with its old rows unchanged, so readers never see a gap."""
        kept = self.read(first - first % BLOCK, first % BLOCK)
        padding = np.zeros((-(first + len(values)) % BLOCK, *self.shape), self.dtype)
        blocks = np.concatenate([kept, values, padding]).reshape(-1, BLOCK, *self.shape)
        return first - len(kept), np.moveaxis(blocks, 1, -1)


def take(mapped: NDArray[Any], rows: NDArray[np.integer[Any]], blocked: bool) -> NDArray[Any]:
    return mapped[rows // BLOCK, ..., rows % BLOCK] if blocked else mapped[rows]


def read_columns(catalogue: Catalogue) -> dict[str, Column]:
    folder = catalogue.folder / "columns"
    return {
        name: Column(name, folder / file, np.dtype(dtype), tuple(json.loads(shape)), bool(blocked), rows)
        for name, file, dtype, shape, blocked, rows in catalogue.query("SELECT * FROM columns")
    }


def record_column(catalogue: Catalogue, column: Column) -> None:
    layout = column.dtype.str, json.dumps(column.shape), column.blocked, column.rows
    catalogue.change("INSERT OR REPLACE INTO columns VALUES (?, ?, ?, ?, ?, ?)", column.name, column.path.name, *layout)
