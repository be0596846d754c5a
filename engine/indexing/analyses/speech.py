"""What is said, as Whisper hears it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from shotfind.engine.indexing.analysis import LineAnalysis, Run
from shotfind.engine.indexing.identity import reading
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.line import Line
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.models.whisper import SpeechModel, speech_model
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.results import Due

if TYPE_CHECKING:
    from shotfind.engine.models.transcriber import Transcriber

_PATIENCE = 600  # seconds, for reading a span or loading the model on a busy core


class Speech(LineAnalysis):
    name = source = option = stage = "speech"
    runs_model = True
    span_seconds = 300

    def version_in(self, catalogue: Catalogue, recipe: Recipe) -> dict[str, Any]:
        """Only a model that was asked for by name makes earlier transcripts due again."""
        named = catalogue.setting("speech_model")
        return super().version_in(catalogue, recipe) | ({"speech_model": named} if named else {})

    def pace(self, catalogue: Catalogue) -> float:
        return _model(catalogue).core_seconds

    def prepare(self, run: Run, videos: list[Due]) -> None:
        _model(run.writer.catalogue).converted(run.meter.downloading)

    def reader(self, run: Run) -> Callable[[FoundFile, float, float], list[Line]]:
        return partial(self.read, model=_model(run.writer.catalogue))

    def read(self, file: FoundFile, start: float, end: float, model: SpeechModel | None = None) -> list[Line]:
        from shotfind.engine.media.sound import speech_between

        worker, model = current_worker.get(), model or speech_model(None)
        heartbeat = partial(worker.heartbeat, _PATIENCE * (1 + model.core_seconds))
        heartbeat()
        with reading(file):
            first, samples = speech_between(file.path, start, end)
        return _transcriber(model, worker.device, worker.threads).lines(first, samples, heartbeat)


def _model(catalogue: Catalogue) -> SpeechModel:
    return speech_model(catalogue.setting("speech_model"))


@lru_cache(1)
def _transcriber(model: SpeechModel, device: str, threads: int) -> Transcriber:
    from shotfind.engine.models.transcriber import Transcriber

    return Transcriber(model, device, threads)
