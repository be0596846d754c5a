import math
from itertools import pairwise

import numpy as np
import pytest

from shotfind.engine.media.sound import SPEECH_RATE, speech_between
from tests.films import photo, slideshow, write_film
from tests.sounds import RATE, beep_times, beeps, with_sound, with_tracks


def heard(path, seams=()):
    spans = [speech_between(path, *span) for span in pairwise([0, *seams, math.inf])]
    return [start + time for start, samples in spans for time in beep_times(samples, SPEECH_RATE)]


def film(path, start, seconds):
    return write_film(
        path, [photo("brick", (32, 32))] * seconds * 5, 5, times=[start + n / 5 for n in range(seconds * 5)]
    )


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac"), ("a.ts", "mp2")])
def test_sound_is_on_a_players_clock_whole_and_in_spans(tmp_path, name, codec):
    path = with_sound(film(tmp_path / "mute.mp4", 100, 24), tmp_path / name, {101: beeps(23, at=[1, 21.5])}, codec)
    assert heard(path) == pytest.approx([2, 22.5], abs=0.02)
    assert heard(path, seams=[23.5]) == pytest.approx([2, 22.5], abs=0.02)


def test_spans_meet_in_a_pause(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 30 * RATE).astype(np.float32)
    noise[17 * RATE : 18 * RATE] /= 20
    path = with_sound(film(tmp_path / "mute.mp4", 0, 30), tmp_path / "a.mp4", {0: noise})
    (_, before), (seam, after) = speech_between(path, 0, 25), speech_between(path, 25, math.inf)
    assert 17.1 < seam < 17.9
    assert len(before) == round(seam * SPEECH_RATE)
    assert seam + len(after) / SPEECH_RATE == pytest.approx(30, abs=0.05)


def test_a_gap_in_the_sound_does_not_shift_what_follows(tmp_path):
    stretches = {0: beeps(1, at=[0.5]), 6: beeps(1, at=[0.5])}
    path = with_sound(film(tmp_path / "mute.mp4", 0, 7), tmp_path / "gap.mkv", stretches, "pcm_s16le")
    assert heard(path) == pytest.approx([0.5, 6.5], abs=0.005)


def test_broadcasts_joined_end_to_end_are_heard_in_turn(tmp_path):
    part = with_sound(film(tmp_path / "mute.mp4", 10, 2), tmp_path / "part.ts", {10: beeps(2, at=[1])}, "mp2")
    (tmp_path / "both.ts").write_bytes(part.read_bytes() * 2)
    assert heard(tmp_path / "both.ts") == pytest.approx([1, 3], abs=0.05)


def test_a_film_without_sound_has_no_samples(tmp_path):
    assert not len(speech_between(slideshow(tmp_path / "mute.mp4", ["brick"], 1), 0, 300).samples)


@pytest.mark.parametrize(("name", "codec"), [("a.mxf", "pcm_s24le"), ("a.mov", "aac"), ("a.mkv", "pcm_s16le")])
def test_every_microphone_is_heard_however_many_are_silent(tmp_path, name, codec):
    tracks = [(beeps(3, at), "eng") for at in ([0.5], [], [1.5], [], [], [], [], [2.5])]
    assert heard(with_tracks(tmp_path / name, tracks, codec)) == pytest.approx([0.5, 1.5, 2.5], abs=0.03)


@pytest.mark.parametrize(("language", "layout"), [("fra", "mono"), ("eng", "stereo")])
def test_other_languages_and_other_mixes_are_not_microphones(tmp_path, language, layout):
    tracks = [(beeps(3, at=[0.5]), "eng"), (beeps(3, at=[1.5]), language)]
    assert heard(with_tracks(tmp_path / "a.mov", tracks, layout=layout)) == pytest.approx([0.5], abs=0.01)


def test_loud_microphones_add_up_to_no_more_than_full_scale(tmp_path):
    start, samples = speech_between(with_tracks(tmp_path / "a.mov", [(beeps(3, at=[1]), "eng")] * 3), 0, math.inf)
    assert (start, len(samples)) == (0, 3 * SPEECH_RATE)
    assert 0.9 < samples.max() <= 1
