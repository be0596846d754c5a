"""What is said, as Whisper hears it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from shotfind.engine.indexing.analysis import LineAnalysis, Run
from shotfind.engine.indexing.identity import reading
from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.models.model import speech_weights
from shotfind.engine.store.results import Due

if TYPE_CHECKING:
    from shotfind.engine.models.whisper import Transcriber

T = TypeVar("T")
_PATIENCE = 600  # seconds, for loading torch and for a window of sound on a busy core


class Speech(LineAnalysis):
    name = source = "speech"
    runs_model = True
    required = False
    stage = "speech"

    def is_asked_for(self, options: IndexOptions) -> bool:
        return options.speech

    def prepare(self, run: Run, videos: list[Due]) -> None:
        speech_weights(run.meter.downloading)
        run.meter.files_done, run.meter.files_total = 0, len(videos)

    def read(self, file: FoundFile) -> list[tuple[float, float, str]]:
        from shotfind.engine.media.sound import speech_chunks

        worker = current_worker.get()
        worker.heartbeat(_PATIENCE)
        transcriber = _transcriber(worker.device)
        with reading(file):
            return list(transcriber.lines(_with_heartbeats(speech_chunks(file.path))))

    def store(self, run: Run, video: Due, found: Iterable[tuple[float, float, str]]) -> None:
        super().store(run, video, found)
        run.meter.files_done += 1
        run.meter.advance("speech", video.duration, Path(run.files[video.id][0].path).name)


@cache
def _transcriber(device: str) -> Transcriber:
    from shotfind.engine.models.whisper import Transcriber

    return Transcriber(device)


def _with_heartbeats(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        current_worker.get().heartbeat(_PATIENCE)
        yield item
