"""Subtitles: those inside a video, and those in files beside it."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analysis import Analysis, LineAnalysis, Run, Task
from shotfind.engine.indexing.identity import reading
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.line import Line
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store import files
from shotfind.engine.store.results import Due
from shotfind.engine.store.words import lines

_SLOW_DISK = 5e6  # bytes a second
_Track = Sequence[Line]


class EmbeddedSubtitles(LineAnalysis):
    name = "embedded subtitles"
    version = 2
    source = "embedded"

    def read(self, file: FoundFile, start: float, end: float) -> _Track:
        from shotfind.engine.media.subtitles import embedded_lines

        current_worker.get().heartbeat(file.size / _SLOW_DISK)  # they are strewn through the whole file
        with reading(file):
            return embedded_lines(file.path)


class SubtitleFiles(Analysis):
    """The scan notes which lie beside each copy of a video, and makes this due again when that changes."""

    name = "subtitle files"
    version = 2
    output = "lines"

    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        for video in videos:
            noted = files.sidecars(run.writer.catalogue, video.id)
            beside = {
                path: [name for name, *_ in json.loads(noted[path])]
                for path in noted
                if len(noted) == 1 or os.path.exists(path)  # an offline copy keeps its lines
            }
            work = partial(_read, beside) if any(beside.values()) else None
            yield Task({video.id: math.inf}, work, partial(_store, run, video.id, beside))


def describe_sidecars(paths: Iterable[str]) -> str:
    """What the scan notes of a video's subtitle files. It changes when any of them does."""
    described = []
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        described.append((path, status.st_size, status.st_ctime_ns))
    return json.dumps(described) if described else "[]"


def _read(beside: Mapping[str, list[str]]) -> dict[str, _Track | str]:
    """By subtitle file: its lines, or what is wrong with it."""
    from shotfind.engine.media.subtitles import sidecar_lines

    read: dict[str, _Track | str] = {}
    for name in {name for names in beside.values() for name in names}:
        try:
            read[name] = sidecar_lines(name)
        except ShotfindError as error:
            read[name] = str(error)
    return read


def _store(run: Run, video: int, beside: Mapping[str, list[str]], read: Mapping[str, _Track | str]) -> None:
    for path, names in beside.items():
        found = [read[name] for name in names]
        run.notes += [trouble for trouble in found if isinstance(trouble, str)]
        tracks = [track for track in found if not isinstance(track, str)]
        lines.replace_lines(run.writer.catalogue, video, "sidecar", tracks, path)
