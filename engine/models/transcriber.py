"""Speech to sentences with a time for each word, through faster-whisper, in whatever language is spoken."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.transcribe import restore_speech_timestamps
from faster_whisper.vad import VadOptions, collect_chunks, get_speech_timestamps
from numpy.typing import NDArray

from shotfind.engine.line import Line, ends_sentence
from shotfind.engine.models.model import blamed_on
from shotfind.engine.models.whisper import SpeechModel

RATE = 16_000
WINDOW = 30  # seconds that the model hears at once
SECOND_WINDOW = 8  # for the voice that has got no words the first time
MISSED_SECONDS = 1.5  # less voice than this may be a breath or a laugh
VOICE = VadOptions(max_speech_duration_s=WINDOW / 2, min_silence_duration_ms=160)

# Whisper makes up words for a cry or a hum, and may get caught in a loop. These tell such windows from real ones.
MIN_LOG_PROBABILITY = -1.0  # a token's mean
MAX_COMPRESSION = 2.4  # by zlib

LONG_PAUSE = 1.5  # seconds, which end a sentence
MAX_SENTENCE = 20  # seconds; a longer one is split where the speaker pauses

Samples = NDArray[np.float32]
Stretch = dict[str, int]  # of voice: its first sample as `start`, and `end`


class Word(NamedTuple):
    start: float
    end: float
    text: str  # with the space before it


class Transcriber:
    def __init__(self, model: SpeechModel, device: str = "cpu", threads: int = 1) -> None:
        self._model, self._device, self._threads = model, device, threads

    def lines(self, start: float, samples: Samples, heartbeat: Callable[[], None] = lambda: None) -> list[Line]:
        """The sentences in 16 kHz mono sound that begins at `start`."""
        voice: list[Stretch] = get_speech_timestamps(samples, VOICE) if len(samples) else []
        words, language = self._words(samples, voice, WINDOW, heartbeat)
        # Whisper may skip a sentence, and one hum can spoil a window. What lay beside it is heard on its own.
        if len(voice) > 1:
            missed = [stretch for stretch in voice if _is_missed(stretch, words)]
            words += self._words(samples, missed, SECOND_WINDOW, heartbeat, language)[0]
        words.sort(key=lambda word: word.start)
        return [_line(sentence, start) for sentence in sentences(words)]

    def _words(
        self,
        samples: Samples,
        voice: list[Stretch],
        window: float,
        heartbeat: Callable[[], None],
        language: str | None = None,
    ) -> tuple[list[Word], str | None]:
        """The stretches of voice are packed into windows, which are heard in batches. Returns the main language too.

        Each window is heard in its own language. The main one tells how to split words, and costs a window to find.
        """
        if not voice:
            return [], language
        windows = [one for one in collect_chunks(samples, voice, max_duration=window)[0] if len(one)]
        ends = np.cumsum([len(one) for one in windows]) / RATE
        segments, found = self._pipeline.transcribe(
            np.concatenate(windows),
            clip_timestamps=[{"start": start, "end": end} for start, end in zip([0, *ends], ends, strict=False)],
            beam_size=1,
            language=language,
            multilingual=True,
            word_timestamps=True,
            batch_size=4 if self._device == "cpu" else 16,
        )
        words: list[Word] = []
        for segment in restore_speech_timestamps(segments, voice, RATE):
            heartbeat()
            if segment.avg_logprob >= MIN_LOG_PROBABILITY and segment.compression_ratio <= MAX_COMPRESSION:
                words += (Word(float(word.start), float(word.end), word.word) for word in segment.words)
        return words, found.language

    @cached_property
    def _pipeline(self) -> Any:
        """Loaded when a voice is first heard. On a GPU that CTranslate2 cannot use, this or the first batch raises."""
        kind, _, number = self._device.partition(":")
        if kind == "cuda":
            import torch  # noqa: F401 (it loads cuBLAS, which CTranslate2 does not bring)
        folder, precision = self._model.converted(), "int8" if kind == "cpu" else "float16"
        with blamed_on(folder) if kind == "cpu" else nullcontext():  # a GPU's failure is seldom the files' fault
            return BatchedInferencePipeline(WhisperModel(str(folder), kind, int(number or 0), precision, self._threads))


def sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for after, word in enumerate(words, 1):
        if after == len(words) or ends_sentence(word.text) or words[after].start - word.end > LONG_PAUSE:
            yield from (part for part in _shortened(words[first:after]) if any(re.search(r"\w", w.text) for w in part))
            first = after


def _shortened(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Split in its middle half, at the longest pause. A comma counts as a short one."""
    if len(words) < 4 or words[-1].end - words[0].start <= MAX_SENTENCE:
        yield words
        return
    cut = max(
        range(len(words) // 4, len(words) * 3 // 4 + 1),
        key=lambda at: words[at].start - words[at - 1].end + 0.3 * words[at - 1].text.endswith((",", "，", "、")),
    )
    yield from _shortened(words[:cut])
    yield from _shortened(words[cut:])


def _is_missed(stretch: Stretch, words: Sequence[Word]) -> bool:
    start, end = stretch["start"] / RATE, stretch["end"] / RATE
    return end - start >= MISSED_SECONDS and not any(start <= (word.start + word.end) / 2 <= end for word in words)


def _line(words: Sequence[Word], start: float) -> Line:
    texts = [words[0].text.lstrip(), *(word.text for word in words[1:])]
    ends = accumulate(map(len, texts))
    times = tuple(
        (end - len(text.lstrip()), round(start + word.start, 2))
        for end, text, word in zip(ends, texts, words, strict=True)
    )
    return Line(
        times[0][1], round(start + max(words[-1].end, words[0].start + 0.1), 2), "".join(texts), "speech", times
    )
