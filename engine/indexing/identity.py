"""Which video a file holds. A video is known by a hash of its bytes, so moves and copies are not decoded again."""

from __future__ import annotations

import errno
import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.media.blocks import FileDigest, Hashes, block_hash, read_blocks
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store import contents, files, videos
from shotfind.engine.store.catalogue import Catalogue

_READ_ERRORS = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EHOSTDOWN)
_BLOCKS_A_HEARTBEAT = 32


class FileChanged(ShotfindError):
    """The file is being written, or has gone. It stays pending, and the next run looks again."""


class ReadFailed(ShotfindError):
    """The disk or the network failed, or access was denied. That says nothing about the file's content."""


class Identity(NamedTuple):
    fingerprint: bytes | None  # None if the file holds what it held before
    digest: bytes | None  # None also if that is left to the decoders
    sample: bytes
    inode: int


class Traits(NamedTuple):
    """What a change of a file's owner or permissions leaves as it was, and an edit seldom does."""

    sample: bytes | None
    inode: int | None  # most editors write a new file, and some then give it the old one's date


def identify(file: FoundFile, known: Traits | None = None, is_new: bool = False) -> Identity:
    """Hashes every byte, since a sample could take two files for one. There are two exceptions.

    For a file with the size and date that it had, as after a chmod, the `known` traits are enough. And one that
    `is_new`, since nothing else has its size, needs no comparing, and is hashed while it is decoded.
    """
    with reading(file):
        sample, inode = files.sample(file.path), os.stat(file.path).st_ino % 2**63
        if (sample, inode) == known or is_new:
            return Identity(os.urandom(16) if is_new else None, None, sample, inode)
    whole, digest = hashlib.sha256(), FileDigest(file.size)
    digest.add(hash_blocks(file, digest.missing, whole.update))
    return Identity(whole.digest(), digest.digest(), sample, inode)


def hash_blocks(file: FoundFile, numbers: Sequence[int], on_block: Callable[[bytes], None] = lambda _: None) -> Hashes:
    hashes = {}
    with reading(file):
        for number, block in read_blocks(file.path, numbers):
            hashes[number] = block_hash(block)
            on_block(block)
            if len(hashes) % _BLOCKS_A_HEARTBEAT == 0:
                current_worker.get().heartbeat()
    return hashes


@contextmanager
def reading(file: FoundFile) -> Iterator[None]:
    """Whatever was read or went wrong inside counts only if the file is still as it was found."""
    try:
        yield
    except UnreadableVideo as error:
        if isinstance(error.__cause__, OSError):
            raise ReadFailed(str(error)) from error
        raise
    except OSError as error:
        if error.filename == file.path or error.errno in _READ_ERRORS:
            raise ReadFailed(f"cannot be read: {error.strerror}") from error
        raise
    finally:
        if files.KnownFile(file.path, *files.stamp(file.size, file.mtime_ns)).presence() != "present":
            raise FileChanged(f"{file.path} is pending, as it changed while it was read: index again")


class FileMatcher:
    """Ties files to their videos in the catalogue."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._missing: dict[int, dict[str, int]] = {}  # by video: the inodes of its files that are not there

    def enter(self, file: FoundFile, identity: Identity) -> int:
        """Returns its video. If the file has moved, its old path goes; a copy's stays, even when offline."""
        catalogue, before = self._catalogue, files.video_at(self._catalogue, file.path)
        video = self._video_with(file, identity) if identity.fingerprint else before
        assert video
        files.set_content(catalogue, file, video, identity.sample, identity.inode)
        if video != before:
            missing = self._missing_copies(video)
            moved = [path for path, inode in missing.items() if inode == identity.inode or _folder_is_in_use(path)]
            files.remove(catalogue, moved)
            for path in moved:
                del missing[path]
        return video

    def _video_with(self, file: FoundFile, identity: Identity) -> int:
        """A new one, if none has that content."""
        catalogue, (fingerprint, digest, sample, inode) = self._catalogue, identity
        assert fingerprint
        if video := contents.video_with(catalogue, fingerprint, digest):
            return video
        if digest and (video := contents.moved_before_digest(catalogue, file.size, file.mtime_ns, sample, inode)):
            contents.set_digest(catalogue, video, digest)
            return video
        video = videos.add(catalogue, fingerprint)
        contents.add(catalogue, video, file.size, digest)
        return video

    def _missing_copies(self, video: int) -> dict[str, int]:
        """The disk is asked once a run, since a video may have thousands of copies."""
        if video not in self._missing:
            copies = files.inodes(self._catalogue, video)
            self._missing[video] = {path: inode for path, inode in copies.items() if not os.path.lexists(path)}
        return self._missing[video]


def _folder_is_in_use(path: str) -> bool:
    """Whether a missing file's folder holds other files, which shows that its drive is not just unplugged."""
    try:
        with os.scandir(os.path.dirname(path)) as entries:
            return any(entries)
    except OSError:
        return False
