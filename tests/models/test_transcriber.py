import math
from pathlib import Path

import numpy as np
import pytest

from shotfind.engine.media.sound import speech_between
from shotfind.engine.models import transcriber as module
from shotfind.engine.models.transcriber import RATE, Transcriber, Word, sentences
from shotfind.engine.models.whisper import speech_model

# Synthetic speech, from espeak-ng: "Good morning. The train to London leaves at seven." "London" begins at 2 s.
SPOKEN = Path(__file__).with_name("spoken.ogg")


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber(speech_model(None))


@pytest.fixture(scope="module")
def twice():
    """The speech at 10 s and again at 60 s."""
    speech, samples = speech_between(SPOKEN, 0, math.inf).samples, np.zeros(70 * RATE, np.float32)
    for start in (10 * RATE, 60 * RATE):
        samples[start : start + len(speech)] = speech
    return samples


def londons(lines):
    return [line.time_of(line.text.index("London")) for line in lines if "London" in line.text]


def test_words_are_heard_at_their_times_across_silence(transcriber, twice):
    lines = transcriber.lines(500, twice)
    assert londons(lines) == pytest.approx([512, 562], abs=0.3)
    assert all(line.end - line.start < 4 for line in lines)


def test_voice_whose_window_is_thrown_out_is_heard_again_in_parts(transcriber, twice, monkeypatch):
    monkeypatch.setattr(module, "MAX_COMPRESSION", 1.2)  # the repeat now passes for a loop
    monkeypatch.setattr(module, "SECOND_WINDOW", 4.5)
    assert londons(transcriber.lines(0, twice)) == pytest.approx([12, 62], abs=0.3)


def test_noise_music_and_no_sound_get_no_lines(transcriber):
    random, time = np.random.default_rng(0), np.arange(10 * RATE) / RATE
    notes = random.choice([262, 294, 330, 392, 440, 523], 40).repeat(RATE // 4)
    tune = sum(0.2 / k * np.sin(2 * np.pi * notes * k * time) for k in (1, 2, 3)) * np.exp(-8 * (time % 0.25))
    for samples in (tune, random.normal(0, 0.1, len(time)), time[:0]):
        assert transcriber.lines(0, samples.astype(np.float32)) == []


def split(text, pause_before=None):
    words, time = [], 0
    for word in text.split():
        time += 0.5 + 2 * (word == pause_before)
        words.append(Word(time, time + 0.5, f" {word}"))
    return ["".join(word.text for word in sentence).strip() for sentence in sentences(words)]


def test_sentences_end_at_full_stops_and_long_pauses_and_are_never_long():
    assert split("Ask Dr. No. Why? ... so then", "then") == ["Ask Dr. No.", "Why?", "so", "then"]
    assert [len(part.split()) for part in split("on " * 24 + "on, " + "on " * 35)] == [25, 35]
