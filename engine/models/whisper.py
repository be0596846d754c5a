"""Speech to timed lines with Whisper (Radford et al., 2022), in whatever language is spoken."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import WhisperForConditionalGeneration, WhisperProcessor, WhisperTimeStampLogitsProcessor
from transformers.utils import logging

from shotfind.engine.models.model import speech_weights

RATE = 16_000
WINDOW = 30 * RATE  # what the model hears at once
TICK = 0.02  # seconds for each timestamp token
MAX_TOKENS = 224
SURE_LANGUAGE = 0.8  # below this, as for a lone word, the language of the last sure window is kept
QUIET = 0.05  # of a line's peak

# Whisper makes up lines when nobody speaks. These tell them from real ones.
SILENCE = 0.002  # a window's peak
MAX_NO_SPEECH = 0.6
MIN_LOG_PROBABILITY = -1.0  # a line's mean
MAX_COMPRESSION = 2.4  # text that zlib shrinks further is a loop

Samples = NDArray[np.float32]
TimedLine = tuple[float, float, str]


class Segment(NamedTuple):
    start: float  # seconds into the window
    end: float | None  # None if it was cut off
    text: str
    log_probability: float


class Transcriber:
    """Hears one video at a time."""

    def __init__(self, device: str) -> None:
        folder = speech_weights()
        logging.disable_progress_bar()
        self._processor: Any = WhisperProcessor.from_pretrained(folder)
        dtype = torch.float16 if device.startswith("cuda") else torch.float32
        self._model: Any = WhisperForConditionalGeneration.from_pretrained(folder, dtype=dtype)
        self._model.to(device)
        self._config = cast(Any, self._model.generation_config)  # its Whisper fields are not declared
        self._config.max_initial_timestamp_index = None  # or speech would always seem to open the window
        self._first_timestamp: int = self._config.no_timestamps_token_id + 1
        self._no_speech: int = self._config.no_timestamps_token_id - 1
        self._language: int | None = None

    def lines(self, chunks: Iterable[tuple[float, Samples]]) -> Iterator[TimedLine]:
        """(start, end, text) for chunks of (start, 16 kHz mono samples), which come in order of time."""
        self._language = None
        start, held = 0.0, np.empty(0, np.float32)
        for time, samples in chunks:
            gap = round((time - start) * RATE) - len(held)
            if gap >= WINDOW or not len(held):
                yield from self._hear(start, held)[0]
                start, held, gap = time, held[:0], 0
            held = np.concatenate([held, np.zeros(max(gap, 0), np.float32), samples])
            while len(held) > WINDOW:
                lines, used = self._hear(start, held)
                yield from lines
                start, held = start + used / RATE, held[used:]
        yield from self._hear(start, held)[0]

    def _hear(self, start: float, samples: Samples) -> tuple[list[TimedLine], int]:
        """The first window's lines, and how many samples they account for."""
        window = samples[:WINDOW]
        if np.abs(window).max(initial=0) < SILENCE:
            return [], len(window)
        segments = self._segments(window)
        credible, used = _credible(segments), len(window)
        # A sentence that the window cuts is heard again, whole, in the next one.
        last = segments[-1] if segments and len(samples) > WINDOW else None
        if last and last.end is None and last.start * RATE > WINDOW / 3:
            used = round(last.start * RATE)
        lines = [_line(segment, window, start) for segment in credible if round(segment.start * RATE) < used]
        return lines, used

    @torch.inference_mode()
    def _segments(self, window: Samples) -> list[Segment]:
        features = self._processor.feature_extractor(window, sampling_rate=RATE, return_tensors="pt")
        heard = self._model.model.encoder(features.input_features.to(self._model.device, self._model.dtype))
        opening = self._config.decoder_start_token_id
        logits, cache = self._step(heard, [opening], None)
        if logits.softmax(0)[self._no_speech] > MAX_NO_SPEECH:
            return []
        prompt = [opening, self._choose_language(logits), self._config.task_to_id["transcribe"]]
        return list(self._split(self._decode(heard, prompt, cache)))

    def _choose_language(self, logits: torch.Tensor) -> int:
        languages: list[int] = list(self._config.lang_to_id.values())
        best = logits[languages].softmax(0).max(0)
        if best.values >= SURE_LANGUAGE:
            self._language = languages[best.indices]
        return self._language or languages[best.indices]

    def _step(self, heard: object, tokens: list[int], cache: object) -> tuple[torch.Tensor, object]:
        ids = torch.tensor([tokens], device=self._model.device)
        output = self._model(encoder_outputs=heard, decoder_input_ids=ids, cache=cache, use_cache=True)
        return output.logits[0, -1].float().cpu(), output.cache

    def _decode(self, heard: object, prompt: list[int], cache: object) -> Iterator[tuple[int, float]]:
        """Greedy tokens with their log-probabilities. Unlike `generate`, it stops as soon as it loops."""
        rules: Any = WhisperTimeStampLogitsProcessor(self._config, begin_index=len(prompt))
        tokens, unread = list(prompt), prompt[1:]
        while len(tokens) < MAX_TOKENS and not _loops(self._text(tokens)):
            logits, cache = self._step(heard, unread, cache)
            logits[self._config.suppress_tokens] = -torch.inf
            best = rules(torch.tensor([tokens]), logits[None])[0].log_softmax(0).max(0)
            unread = [int(best.indices)]
            if unread == [self._config.eos_token_id]:
                return
            tokens += unread
            yield unread[0], float(best.values)

    def _split(self, tokens: Iterable[tuple[int, float]]) -> Iterator[Segment]:
        """The tokens run: start time, words, end time, start time, words..."""
        start, words, scores = None, [], []
        for token, score in tokens:
            time = (token - self._first_timestamp) * TICK
            if time < 0:
                words.append(token)
                scores.append(score)
            elif start is None or not words:
                start = time
            else:
                yield Segment(start, time, self._text(words), fmean(scores))
                start, words, scores = None, [], []
        if start is not None:
            yield Segment(start, None, self._text(words), fmean(scores or [0]))

    def _text(self, tokens: list[int]) -> str:
        words = [token for token in tokens if token < self._config.eos_token_id]
        return str(self._processor.tokenizer.backend_tokenizer.decode(words)).strip()


def _loops(text: str) -> bool:
    data = text.encode()
    return len(data) > MAX_COMPRESSION * len(zlib.compress(data))


def _credible(segments: list[Segment]) -> list[Segment]:
    """A loop is ever more sure of itself, so its lines go whatever their probability."""
    texts = [segment.text for segment in segments]
    if _loops(" ".join(texts)):
        uses = Counter(texts)
        segments = [segment for segment in segments[:-1] if uses[segment.text] == 1]
    return [s for s in segments if s.log_probability >= MIN_LOG_PROBABILITY and any(map(str.isalnum, s.text))]


def _line(segment: Segment, window: Samples, window_start: float) -> TimedLine:
    """Whisper stretches a line over the pauses around it, so those are trimmed."""
    first = round(segment.start * RATE)
    level = np.abs(window[first : None if segment.end is None else max(round(segment.end * RATE), first + 1)])
    loud = first + np.flatnonzero(level >= QUIET * level.max())
    return window_start + int(loud[0]) / RATE, window_start + int(loud[-1] + 1) / RATE, segment.text
