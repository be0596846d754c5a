"""A chunk is a run of key-frames as named arrays. Workers hand chunks over as files in the spool."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.whole_file import whole_file

Chunk = dict[str, NDArray[Any]]
CHUNK_ROWS = 120
THUMBNAILS = "thumbnails"  # JPEGs, one for each key-frame
MODEL_PICTURES = "model_pictures"  # JPEGs, one for each key-frame with an embedding of its own


def pack(blobs: Sequence[bytes]) -> NDArray[np.uint8]:
    """A count, that many sizes, and then the bytes."""
    header = np.array([len(blobs), *map(len, blobs)], "<u4")
    return np.frombuffer(b"".join([header.tobytes(), *blobs]), np.uint8)


def unpack(packed: NDArray[np.uint8]) -> list[bytes]:
    data = packed.tobytes()
    count = int.from_bytes(data[:4], "little")
    bounds = 4 * (count + 1) + np.cumsum([0, *np.frombuffer(data, "<u4", count, offset=4).tolist()])
    return [data[start:end] for start, end in pairwise(bounds)]


def save(chunk: Chunk, path: Path) -> None:
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **chunk)
        file.flush()
        os.fsync(file.fileno())


def load(path: Path) -> Chunk:
    with np.load(path) as arrays:
        return dict(arrays)


def model_pictures(path: Path) -> list[bytes] | None:
    """None if the file is lost, as when a library was copied without its spool."""
    try:
        with np.load(path) as arrays:
            return unpack(arrays[MODEL_PICTURES])
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
        return None
