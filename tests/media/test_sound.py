import pytest

from shotfind.engine.media.sound import CHUNK_SECONDS, SPEECH_RATE, speech_chunks
from tests.films import photo, slideshow, write_film
from tests.sounds import beep_times, beeps, with_sound, with_tracks


def heard(path):
    return [start + time for start, samples in speech_chunks(path) for time in beep_times(samples, SPEECH_RATE)]


def film(path, start, seconds):
    return write_film(
        path, [photo("brick", (32, 32))] * seconds * 5, 5, times=[start + n / 5 for n in range(seconds * 5)]
    )


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac"), ("a.ts", "mp2")])
def test_sound_comes_in_bounded_chunks_on_a_players_clock(tmp_path, name, codec):
    path = with_sound(film(tmp_path / "mute.mp4", 100, 24), tmp_path / name, {101: beeps(23, at=[1, 21.5])}, codec)
    assert heard(path) == pytest.approx([2, 22.5], abs=0.02)
    assert max(len(samples) for _, samples in speech_chunks(path)) < (CHUNK_SECONDS + 1) * SPEECH_RATE


def test_a_gap_in_the_sound_does_not_shift_what_follows(tmp_path):
    stretches = {0: beeps(1, at=[0.5]), 6: beeps(1, at=[0.5])}
    path = with_sound(film(tmp_path / "mute.mp4", 0, 7), tmp_path / "gap.mkv", stretches, "pcm_s16le")
    assert heard(path) == pytest.approx([0.5, 6.5], abs=0.005)


def test_broadcasts_joined_end_to_end_are_heard_in_turn(tmp_path):
    part = with_sound(film(tmp_path / "mute.mp4", 10, 2), tmp_path / "part.ts", {10: beeps(2, at=[1])}, "mp2")
    (tmp_path / "both.ts").write_bytes(part.read_bytes() * 2)
    assert heard(tmp_path / "both.ts") == pytest.approx([1, 3], abs=0.05)


def test_a_film_without_sound_has_no_chunks(tmp_path):
    assert list(speech_chunks(slideshow(tmp_path / "mute.mp4", ["brick"], 1))) == []


@pytest.mark.parametrize(("name", "codec"), [("a.mxf", "pcm_s24le"), ("a.mov", "aac"), ("a.mkv", "pcm_s16le")])
def test_every_microphone_is_heard_however_many_are_silent(tmp_path, name, codec):
    tracks = [(beeps(3, at), "eng") for at in ([0.5], [], [1.5], [], [], [], [], [2.5])]
    assert heard(with_tracks(tmp_path / name, tracks, codec)) == pytest.approx([0.5, 1.5, 2.5], abs=0.03)


@pytest.mark.parametrize(("language", "layout"), [("fra", "mono"), ("eng", "stereo")])
def test_other_languages_and_other_mixes_are_not_microphones(tmp_path, language, layout):
    tracks = [(beeps(3, at=[0.5]), "eng"), (beeps(3, at=[1.5]), language)]
    assert heard(with_tracks(tmp_path / "a.mov", tracks, layout=layout)) == pytest.approx([0.5], abs=0.01)


def test_loud_microphones_add_up_to_no_more_than_full_scale(tmp_path):
    [(start, samples)] = speech_chunks(with_tracks(tmp_path / "a.mov", [(beeps(3, at=[1]), "eng")] * 3))
    assert (start, len(samples)) == (0, 3 * SPEECH_RATE)
    assert 0.9 < samples.max() <= 1
