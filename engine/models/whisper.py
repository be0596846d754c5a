"""Whisper's sizes (Radford et al., 2022), and their weights in the form that CTranslate2 runs."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models import hub
from shotfind.engine.models.child_process import call_in_child
from shotfind.engine.models.model import convert_once

_FILES = "model.safetensors", "generation_config.json", "preprocessor_config.json", "tokenizer*.json"


@dataclass(frozen=True)
class SpeechModel:
    repo: str  # on Hugging Face
    core_seconds: float  # roughly, for a second of speech

    def converted(self, on_download: hub.OnDownload | None = None) -> Path:
        """The folder that CTranslate2 loads. On first use a child process makes it, with torch."""
        weights = hub.fetch(self.repo, _FILES, on_download)
        folder = platformdirs.user_cache_path("shotfind") / f"{Path(self.repo).name}-{weights.name}-ctranslate2"
        if not folder.is_dir():
            call_in_child(f"{__name__}:convert", weights, folder)
        return folder


SPEECH_MODELS = {
    "base": SpeechModel("openai/whisper-base", 0.08),  # the default
    "tiny": SpeechModel("openai/whisper-tiny", 0.04),
    "small": SpeechModel("openai/whisper-small", 0.27),
    "medium": SpeechModel("openai/whisper-medium", 0.9),
    "turbo": SpeechModel("openai/whisper-large-v3-turbo", 1.4),
    "large": SpeechModel("openai/whisper-large-v3", 1.9),
}


def speech_model(name: str | None) -> SpeechModel:
    if name and name not in SPEECH_MODELS:
        raise ShotfindError(f"there is no speech model {name!r}: choose from {', '.join(SPEECH_MODELS)}")
    return SPEECH_MODELS[name or "base"]


def convert(weights: Path, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    def fill(draft: Path) -> None:
        TransformersConverter(str(weights)).convert(str(draft), quantization="float16")
        for name in ("tokenizer.json", "preprocessor_config.json"):  # or faster-whisper would go online for them
            shutil.copyfile(weights / name, draft / name)

    convert_once(weights, folder, fill)
