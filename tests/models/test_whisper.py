from pathlib import Path

import numpy as np
import pytest

from shotfind.engine.media.sound import speech_chunks
from shotfind.engine.models.whisper import RATE, Transcriber

# Synthetic speech, from espeak-ng: "Good morning. The train to London leaves at seven."
SPOKEN = Path(__file__).with_name("spoken.ogg")


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber("cpu")


def test_speech_is_heard_at_its_time_after_silence_and_gaps(transcriber):
    [(_, speech)] = speech_chunks(SPOKEN)
    lines = list(transcriber.lines([(0, np.zeros(40 * RATE, np.float32)), (500, speech[:1] * 0), (510, speech)]))
    assert "train to london" in " ".join(text for _, _, text in lines).lower()
    assert lines[0][0] == pytest.approx(510, abs=0.5)
    assert lines[-1][1] == pytest.approx(510 + len(speech) / RATE, abs=1)


def test_noise_and_music_get_no_lines(transcriber):
    random, time = np.random.default_rng(0), np.arange(10 * RATE) / RATE
    notes = random.choice([262, 294, 330, 392, 440, 523], 40).repeat(RATE // 4)
    tune = sum(0.2 / k * np.sin(2 * np.pi * notes * k * time) for k in (1, 2, 3)) * np.exp(-8 * (time % 0.25))
    noise = random.normal(0, 0.1, len(time))
    assert list(transcriber.lines([(0, tune.astype(np.float32)), (100, noise.astype(np.float32))])) == []
