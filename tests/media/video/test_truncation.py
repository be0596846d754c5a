import numpy as np
import pytest

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from tests.counters import counter, every_second, timeline

STREAMABLE = {
    "a.mp4": {"container_options": {"movflags": "faststart"}},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "a.avi": {"codec": "mpeg4"},
    "a.flv": {},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "a.mkv": {},
    "a.mxf": {"codec": "mpeg2video"},
    "a.ts": {},
    "a.wmv": {"codec": "wmv2"},
}


def read(film, start=0):
    frames = KeyFrames(probe(film), Sampling(), start)
    return timeline(frames), frames.damage


@pytest.mark.parametrize("name", STREAMABLE)
def test_a_file_that_was_cut_short_gives_what_it_has(tmp_path, name):
    film = counter(tmp_path / name, 250, **STREAMABLE[name])
    assert read(film) == (every_second(10), None)
    film.write_bytes(film.read_bytes()[: film.stat().st_size * 7 // 10 | 1])
    times, damage = read(film)
    assert damage == "the file is cut short"
    assert 3 < len(times) < 10
    assert all(abs(number - 25 * second) <= 1 for second, (_, number) in enumerate(times[:-1]))
    assert read(film, start=9) == ([], damage)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_space_that_a_download_has_not_filled_gives_no_key_frames(tmp_path, name):
    film = counter(tmp_path / name, 250, **STREAMABLE[name])
    data = film.read_bytes()
    film.write_bytes(data[: len(data) * 7 // 10].ljust(len(data), b"\0"))
    times, damage = read(film)
    assert damage
    assert 3 < len(times) < 9


def test_reading_goes_on_past_damage(tmp_path):
    film = counter(tmp_path / "a.mp4", 250)
    data = bytearray(film.read_bytes())
    middle = data.rindex(b"moov") // 2
    data[middle : middle + 300] = bytes(300)
    film.write_bytes(data)
    times, damage = read(film)
    assert damage.startswith("damaged frames at")
    assert (len(times), times[-1]) == (10, (9, 225))


def test_data_that_a_camera_appends_is_no_damage(tmp_path):
    film = counter(tmp_path / "a.mp4", 50)
    film.write_bytes(film.read_bytes() + b"camera's own trailer")
    assert read(film) == (every_second(2), None)


@pytest.mark.parametrize("name", STREAMABLE)
def test_flipped_bytes_give_rising_times_or_a_reason(tmp_path, name):
    film = counter(tmp_path / name, 50, **STREAMABLE[name])
    clean, random = np.frombuffer(film.read_bytes(), np.uint8), np.random.default_rng(0)
    for _ in range(8):
        data = clean.copy()
        data[random.integers(len(data), size=12)] = random.integers(256, size=12)
        film.write_bytes(data.tobytes())
        try:
            times = [frame.time for frame in KeyFrames(probe(film), Sampling(motion=False), end=60)]
        except UnreadableVideo:
            continue
        assert times == sorted(set(times))
