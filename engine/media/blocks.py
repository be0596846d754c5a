"""A hash of every byte of a file, made of the hashes of its blocks. Those can be taken in any order, by any process.

So the decoders hash a file as they go, and it need not be read a second time.
"""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import FileIO

import numpy as np

BLOCK_BYTES = 1 << 17  # part of the library's format
Hashes = dict[int, bytes]  # by the number of the block
_KEPT_BLOCKS = 128  # 16 MB
_wanted: ContextVar[_SeenBlocks | None] = ContextVar("seen blocks", default=None)


class FileDigest:
    """Collects the hashes of one file's blocks."""

    def __init__(self, size: int) -> None:
        self._hashes = np.zeros((-(-size // BLOCK_BYTES), 32), np.uint8)

    @property
    def missing(self) -> list[int]:
        return np.flatnonzero(~self._hashes.any(axis=1)).tolist()

    def add(self, hashes: Hashes) -> None:
        self._hashes[list(hashes)] = np.frombuffer(b"".join(hashes.values()), np.uint8).reshape(-1, 32)

    def digest(self) -> bytes:
        assert not self.missing
        return hashlib.sha256(self._hashes.tobytes()).digest()


def read_blocks(path: str, numbers: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    with open(path, "rb", buffering=0) as file:
        for number in numbers:
            yield number, _read_block(file, number)


def block_hash(block: bytes) -> bytes:
    return hashlib.sha256(block).digest()


@contextmanager
def hashing_reads(is_wanted: bool) -> Iterator[Hashes]:
    """Gives the hashes of the blocks that this thread decodes meanwhile, which must all be of one file."""
    seen = _SeenBlocks()
    token = _wanted.set(seen if is_wanted else None)
    try:
        yield seen.hashes
    finally:
        _wanted.reset(token)


def hashed_if_wanted(file: FileIO) -> io.RawIOBase:
    return file if (seen := _wanted.get()) is None else _HashingReader(file, seen)


class _SeenBlocks:
    """The latest are kept: going back for a frame opens the file again, and a network disk may then drop its cache."""

    def __init__(self) -> None:
        self.hashes: Hashes = {}
        self._latest: dict[int, bytes] = {}  # in the order of their last use

    def read(self, file: FileIO, number: int) -> bytes:
        self._latest[number] = block = self._latest.pop(number, None) or _read_block(file, number)
        if len(self._latest) > _KEPT_BLOCKS:
            del self._latest[next(iter(self._latest))]
        if block and number not in self.hashes:
            self.hashes[number] = block_hash(block)
        return block


class _HashingReader(io.RawIOBase):
    """A read ends with its block, so after a seek the decoder soon asks for whole ones."""

    def __init__(self, file: FileIO, seen: _SeenBlocks) -> None:
        self._file, self._seen = file, seen

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int = BLOCK_BYTES, /) -> bytes:
        position = self._file.tell()
        number, skipped = divmod(position, BLOCK_BYTES)
        data = self._seen.read(self._file, number)[skipped : skipped + size]
        self._file.seek(position + len(data))
        return data


def _read_block(file: FileIO, number: int) -> bytes:
    """Shorter only at the end of the file, though a network disk may give less than it is asked for."""
    file.seek(number * BLOCK_BYTES)
    block, size = b"", os.fstat(file.fileno()).st_size
    while len(block) < min(BLOCK_BYTES, size - number * BLOCK_BYTES) and (more := file.read(BLOCK_BYTES - len(block))):
        block += more
    return block
