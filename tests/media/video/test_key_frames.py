import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from tests.counters import counter, every_second, key_frames, number_in, timeline
from tests.films import add_silence, slideshow

OPEN_GOP = {"options": {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0:keyint=30"}}
SEEKABLE = {
    "a.mp4": {},
    "open.mkv": OPEN_GOP,
    "open.ts": OPEN_GOP,
    "refresh.mkv": {"options": {"x264-params": "intra-refresh=1:keyint=30:scenecut=0"}},
    "hevc.mp4": {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "keyint=30:log-level=none"}},
    "a.avi": {},
    "a.flv": {},
    "a.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "a.mxf": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "a.wmv": {"codec": "wmv2"},
    "intra.mov": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
}


def in_spans(footage, sampling, cuts):
    spans = pairwise([0, *cuts, math.inf])
    return [frame for start, end in spans for frame in KeyFrames(footage, sampling, start, end)]


def plain_timeline(times, interval):
    """For each interval its first frame, or else the frame on show at its start."""
    expected = []
    for start in (slot * interval for slot in range(math.floor(times[-1] / interval) + 1)):
        inside = [n for n, time in enumerate(times) if start <= time < start + interval]
        held = sum(time < start for time in times) - 1
        expected.append((float(times[inside[0]]), inside[0]) if inside else (float(start), held))
    return expected


@given(
    gaps=st.lists(st.sampled_from([1, 1, 1, 1, 2, 7, 25, 60]), max_size=40),
    interval=st.sampled_from([Fraction(2, 5), Fraction(1), Fraction(3)]),
    cut=st.floats(0.1, 8),
    motion=st.booleans(),
)
def test_any_variable_rate_is_sampled_as_a_player_shows_it(tmp_path_factory, gaps, interval, cut, motion):
    times = [Fraction(int(tick), 25) for tick in np.cumsum([0, *gaps])]
    film = counter(tmp_path_factory.mktemp("rate") / "a.mkv", len(times), times=times)
    frames = in_spans(probe(film), Sampling(float(interval), motion=motion), [cut])
    assert timeline(frames) == plain_timeline(times, interval)


@pytest.mark.parametrize("name", SEEKABLE)
@pytest.mark.parametrize("sampling", [Sampling(), Sampling(0.7, motion=False), Sampling(codec_key_frames=True)])
def test_spans_add_up_to_the_whole(tmp_path, name, sampling):
    footage = probe(counter(tmp_path / name, 200, **SEEKABLE[name]))
    whole, parts = list(KeyFrames(footage, sampling)), in_spans(footage, sampling, [2, 3, 6, 20])
    assert footage.seekable
    assert timeline(parts) == timeline(whole)
    assert all(number_in(frame.picture) == round(frame.time * 25) for frame in whole)
    assert all(
        np.array_equal(a.picture, b.picture) and np.array_equal(a.clip, b.clip)
        for a, b in zip(parts, whole, strict=True)
    )


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_a_slideshow_with_b_frames_loses_no_picture(tmp_path, name):
    assert timeline(key_frames(counter(tmp_path / name, 20, rate=1), motion=False)) == every_second(20, rate=1)


def test_a_key_frame_has_its_frames_own_time(tmp_path):
    film = counter(tmp_path / "a.mp4", 70, Fraction(30000, 1001))
    assert [frame.time for frame in key_frames(film)] == pytest.approx([0, 1.001, 2.002])


def test_one_frame_is_a_video(tmp_path):
    (frame,) = key_frames(counter(tmp_path / "a.mp4", 1, first=5))
    assert [number_in(grey) for grey in [frame.picture, *frame.clip]] == [5] * 11


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_a_still_screen_stays_on_show_until_the_sound_ends(tmp_path, name):
    film = counter(tmp_path / name, 2, times=[0, 2], options={}, prepare=lambda s: add_silence(s.container, 5))
    frames = KeyFrames(probe(film), Sampling())
    assert timeline(frames) == [(0, 0), (1, 0), (2, 1), (3, 1), (4, 1)]
    assert (frames.damage, frames.decoded_until) == (None, pytest.approx(5, abs=0.1))


def test_ten_hours_come_one_key_frame_at_a_time(tmp_path):
    footage = probe(counter(tmp_path / "a.mkv", 3, times=[0, 18_000, 36_000]))
    assert sum(1 for _ in KeyFrames(footage, Sampling(motion=False))) == 36_001
    assert timeline(KeyFrames(footage, Sampling(), 17_999, 18_001)) == [(17_999, 0), (18_000, 1)]


@pytest.mark.parametrize(("rate", "lag"), [(10, 0), (30, 2), (60, 2)])
def test_a_clip_covers_the_second_from_its_key_frame(tmp_path, rate, lag):
    frame = key_frames(counter(tmp_path / "a.mp4", 3 * rate, rate))[1]
    assert frame.clip.shape == (10, 40, 40)
    behind = rate + np.arange(10) * rate // 10 - [number_in(grey) for grey in frame.clip]
    assert 0 <= behind.min() <= behind.max() <= lag


@pytest.mark.parametrize("motion", [False, True])
def test_codec_key_frames_are_taken_at_most_once_an_interval(tmp_path, motion):
    frames = key_frames(counter(tmp_path / "a.mp4", 200), interval=2, codec_key_frames=True, motion=motion)
    assert timeline(frames) == [(0, 0), (2.8, 70), (4.2, 105), (7, 175)]
    assert number_in(frames[1].clip[8]) == 90 if motion else frames[1].clip is None


@pytest.mark.parametrize(("size", "shape"), [((1280, 720), (288, 512, 3)), ((320, 180), (180, 320, 3))])
def test_pictures_are_scaled_down_but_never_up(tmp_path, size, shape):
    (frame,) = key_frames(slideshow(tmp_path / "a.mp4", ["coffee"], 0.1, size))
    assert frame.picture.shape == shape
    assert frame.picture.flags.c_contiguous
