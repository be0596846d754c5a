"""A video's title tag and its chapters. Only the file's headers are read."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from shotfind.engine.indexing.analysis import Analysis, Run, Task
from shotfind.engine.indexing.identity import reading
from shotfind.engine.line import Line
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store.results import Due
from shotfind.engine.store.words.lines import replace_lines

_LONGEST = 500  # characters


class Titles(Analysis):
    name = "titles"
    output = "lines"

    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        for video in videos:
            read = partial(_read, run.files[video.id][0], video.duration)
            yield Task({video.id: math.inf}, read, partial(_store, run, video.id))


def _read(file: FoundFile, duration: float) -> list[Line]:
    from shotfind.engine.media.video.container import clock_origin, open_video

    with reading(file), open_video(file.path) as container:
        titles, origin = [Line(0, duration, _title_in(container.metadata), "title")], clock_origin(container)
        for chapter in container.chapters():
            start, end = (float(ticks * (chapter["time_base"] or 0)) for ticks in (chapter["start"], chapter["end"]))
            start, end = max(start - origin, 0), min(end - origin, duration)
            titles.append(Line(start, end, _title_in(chapter["metadata"]), "chapter"))
    return [title for title in titles if title.text and title.start < title.end]


def _title_in(tags: Mapping[str, str]) -> str:
    """Matroska's tag may be in capitals."""
    title = next((value for name, value in tags.items() if name.lower() == "title"), "")
    return " ".join(title.encode(errors="replace").decode().split())[:_LONGEST]


def _store(run: Run, video: int, titles: list[Line]) -> None:
    for source in ("title", "chapter"):
        replace_lines(run.writer.catalogue, video, source, [[title for title in titles if title.source == source]])
