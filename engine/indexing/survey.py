"""The first task on a file: what it is, and how to share out its decoding."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.lane import current_lane
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.media.subtitles import Line, embedded_lines
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.probe import probe

SPAN_SECONDS = 120
_SLOW_DISK = 5e6  # bytes a second


class FileChanged(Exception):
    """The file is being written, or has gone. It stays pending, and the next run looks again."""


@dataclass(frozen=True)
class Survey:
    footage: Footage
    lines: list[Line]

    def spans(self, interval: float) -> list[tuple[float, float]]:
        """Equal stretches, to decode apart. They depend on the video alone, so any pool gives equal rows."""
        duration = self.footage.duration
        if not (self.footage.seekable and duration and duration > SPAN_SECONDS / 2):
            return [(0.0, math.inf)]
        count = 2 * math.ceil(duration / (2 * SPAN_SECONDS))  # an even number keeps two cores busy to the end
        steps = math.ceil(duration / interval / count)
        return list(pairwise([*(number * steps * interval for number in range(count)), math.inf]))


def fingerprint(file: FoundFile) -> bytes:
    """A hash of every byte: a sample could take two files for one, and hashing is far faster than decoding."""
    digest = hashlib.sha256()
    with unchanged(file):
        try:
            with open(file.path, "rb") as stream:
                while block := stream.read(1 << 22):
                    digest.update(block)
                    current_lane.get().beat()
        except OSError as error:
            raise ShotfindError(f"cannot be read: {error.strerror}") from error
    return digest.digest()


def survey(file: FoundFile) -> Survey:
    with unchanged(file):
        footage = probe(file.path)
        current_lane.get().beat(file.size / _SLOW_DISK)  # subtitles are strewn through the whole file
        return Survey(footage, embedded_lines(file.path))


@contextmanager
def unchanged(file: FoundFile) -> Iterator[None]:
    """Whatever was read or went wrong inside counts only if the file is still as it was found."""
    try:
        yield
    finally:
        try:
            status = os.stat(file.path)
        except OSError:
            raise FileChanged from None
        if (status.st_size, status.st_mtime_ns) != (file.size, file.mtime_ns):
            raise FileChanged
