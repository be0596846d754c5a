"""What is said, as Whisper hears it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from shotfind.engine.indexing.analysis import LineAnalysis, Run
from shotfind.engine.indexing.identity import reading
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.line import Line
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
    option = "speech"
    core_seconds = 0.3
    stage = "speech"

    def prepare(self, run: Run, videos: list[Due]) -> None:
        speech_weights(run.meter.downloading)

    def read(self, file: FoundFile, start: float, end: float) -> list[Line]:
        from shotfind.engine.media.sound import speech_chunks

        worker = current_worker.get()
        worker.heartbeat(_PATIENCE)
        transcriber = _transcriber(worker.device)
        with reading(file):
            return [Line(*line, "speech") for line in transcriber.lines(_with_heartbeats(speech_chunks(file.path)))]


@cache
def _transcriber(device: str) -> Transcriber:
    from shotfind.engine.models.whisper import Transcriber

    return Transcriber(device)


def _with_heartbeats(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        current_worker.get().heartbeat(_PATIENCE)
        yield item
