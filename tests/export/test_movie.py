from fractions import Fraction
from itertools import groupby, pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import export_clips
from shotfind.engine.media.video.playback import frames
from shotfind.engine.media.video.probe import probe
from tests.films import photo, write_film
from tests.sounds import beep_times, beeps, with_sound, with_tracks

NTSC_FILM = Fraction(24000, 1001)


def numbered(count, size=(64, 48)):
    """Pictures whose eight stripes spell their number."""
    for number in range(count):
        stripes = 60 + 140 * (number >> np.arange(8) & 1)
        yield np.tile(stripes.repeat(size[0] // 8)[None, :, None], (size[1], 1, 3)).astype(np.uint8)


def number_of(picture):
    row = picture[len(picture) // 2, :, 1]
    row = row[row > 30]  # without bars
    return int((row[len(row) // 16 :: len(row) // 8][:8] > 130) @ (1 << np.arange(8)))


def decoded(path):
    """Times, pictures, and the duration of the video stream."""
    with av.open(path) as container:
        stream = container.streams.video[0]
        shown = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(stream)]
        return *map(list, zip(*shown, strict=True)), float(stream.duration * stream.time_base)


def beeps_in(path):
    with av.open(path) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
        return beep_times(np.concatenate([f.to_ndarray()[0] for f in container.decode(audio=0)]), 48_000)


def cut(video, start, end, folder):
    [path] = export_clips([Clip(video, start, end, start)], "clips", folder)
    return path


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counter")
    mute = write_film(folder / "mute.mp4", numbered(200), NTSC_FILM, options={"g": "48"})
    return with_sound(mute, folder / "counter.mkv", {0: beeps(8.3, at=[1, 6])}, "flac")


@settings(max_examples=12)
@given(first=st.integers(0, 199), count=st.integers(1, 30))
def test_a_clip_has_exactly_its_frames(counter, tmp_path_factory, first, count):
    start, end = (round(float(frame / NTSC_FILM), 3) for frame in (first, first + count))
    times, pictures, duration = decoded(cut(counter, start, end, tmp_path_factory.mktemp("out")))
    expected = range(first, min(first + count, 200))
    assert [number_of(picture) for picture in pictures] == list(expected)
    assert times == pytest.approx([n / NTSC_FILM for n in range(len(expected))], abs=1e-6)
    assert duration == pytest.approx(len(expected) / NTSC_FILM, abs=1e-3)


def test_a_cut_inside_a_frame_keeps_the_frame_and_its_sound(counter, tmp_path):
    path = cut(counter, 5.52, 6.5, tmp_path)
    assert [number_of(picture) for picture in decoded(path)[1]] == list(range(132, 156))
    assert beeps_in(path) == pytest.approx([6 - 132 / NTSC_FILM], abs=0.003)


@pytest.mark.parametrize(("name", "codec"), [("late.ts", "mp2"), ("late.mp4", "aac")])
def test_a_source_whose_clock_starts_late_stays_in_step(tmp_path, name, codec):
    mute = write_film(tmp_path / "mute.mp4", numbered(80), times=[50 + n / 10 for n in range(80)])
    path = cut(with_sound(mute, tmp_path / name, {56: beeps(2, at=[0.5])}, codec), 5, 7, tmp_path)
    assert [number_of(picture) for picture in decoded(path)[1]] == list(range(50, 70))
    assert beeps_in(path) == pytest.approx([1.5], abs=0.005)


def test_uneven_frames_keep_their_times_and_held_ones_are_cut(tmp_path):
    times = [0, 0.1, 0.2, 3, 3.1, 3.2, 3.5, 9, 9.1]
    video = write_film(tmp_path / "screen.mkv", numbered(9), times=times)
    times, pictures, duration = decoded(cut(video, 2, 5, tmp_path))
    assert [number_of(picture) for picture in pictures] == [2, 3, 4, 5, 6]
    assert [*times, duration] == pytest.approx([0, 1, 1.1, 1.2, 1.5, 3], abs=0.003)


def turned(stream):
    stream.set_display_rotation(90)


def anamorphic(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(3, 2)


def hdr(stream):
    codec = stream.codec_context
    codec.color_primaries, codec.color_trc, codec.colorspace = 9, 18, 9  # BT.2020 and HLG


@pytest.mark.parametrize(
    ("size", "encoding", "shape"),
    [
        ((160, 96), {}, (96, 160)),
        ((160, 96), {"prepare": turned}, (160, 96)),
        ((160, 96), {"prepare": anamorphic}, (96, 240)),
        ((160, 96), {"prepare": hdr, "pix_fmt": "yuv420p10le"}, (96, 160)),
        ((160, 96), {"options": {"flags": "+ildct+ilme"}}, (96, 160)),
        ((161, 97), {"pix_fmt": "yuv444p"}, (96, 160)),
    ],
    ids=["plain", "turned", "anamorphic", "hdr", "interlaced", "odd"],
)
def test_a_clip_looks_as_its_source_is_shown(tmp_path, size, encoding, shape):
    video = write_film(tmp_path / "source.mp4", [photo("coffee", size)] * 3, **encoding)
    picture = decoded(cut(video, 0, 0.3, tmp_path))[1][0]
    _, shown = next(frames(probe(video), 0))
    assert picture.shape[:2] == shape
    error = picture.astype(float) - shown[: shape[0], : shape[1]]
    assert np.abs(error).mean() < 5
    assert np.abs(error.mean(axis=(0, 1))).max() < 2


def test_a_still_is_the_whole_frame_on_show(tmp_path):
    barred = (np.pad(picture, [(40, 40), (0, 0), (0, 0)]) for picture in numbered(20, (640, 280)))
    [path] = export_clips([Clip(write_film(tmp_path / "wide.mp4", barred), 0, 2, 1.37)], "stills", tmp_path)
    with Image.open(path) as still:
        assert (path.name, still.size, number_of(np.array(still))) == ("wide_0h00m01.370s.png", (640, 360), 13)


def test_pieces_of_any_size_and_rate_join_with_their_sound_in_step(counter, tmp_path):
    mute = write_film(tmp_path / "wide.mp4", numbered(50, (256, 96)), 50)
    pieces = [Clip(mute, 0.2, 0.6, 0.2), Clip(counter, 0, 1.5015, 0), Clip(mute, 0, 0.1, 0)]
    fractions = []
    [path] = export_clips(pieces, "joined", tmp_path, on_progress=fractions.append)
    _, pictures, duration = decoded(path)
    assert [number for number, _ in groupby(map(number_of, pictures))] == [*range(10, 30), *range(36), *range(5)]
    assert pictures[30].shape == (96, 256, 3)
    assert pictures[30][:, :60].max() < 10  # beside the narrower piece
    assert duration == pytest.approx(2.0015, abs=0.005)
    assert beeps_in(path) == pytest.approx([1.4], abs=0.005)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize(("other", "rate", "ending"), [(25, 25, ".mp4"), (15, NTSC_FILM, ".mov"), (120, 60, ".mkv")])
def test_pieces_of_mixed_rates_get_one_constant_rate_and_do_not_drift(counter, tmp_path, other, rate, ending):
    mute = write_film(tmp_path / "other.mp4", numbered(other // 6), other)
    pieces = [Clip(mute, 0, 0.13, 0), Clip(counter, 0.834, 1.251, 1)] * 4
    [path] = export_clips(pieces, "joined", tmp_path / f"reel{ending}")
    with av.open(path) as container:
        stream = container.streams.video[0]
        assert stream.base_rate == stream.average_rate == rate
        shown = [(frame.time, number_of(frame.to_ndarray(format="rgb24"))) for frame in container.decode(stream)]
    assert [time for time, _ in shown] == pytest.approx([n / rate for n in range(len(shown))], abs=1e-3)
    cuts = [time for (_, before), (time, number) in pairwise(shown) if number == 20 != before]
    assert len(cuts) == 4
    assert beeps_in(path) == pytest.approx([cut + 1 - 20 / NTSC_FILM for cut in cuts], abs=0.005)


def test_pieces_of_one_rate_join_frame_for_frame(counter, tmp_path):
    mute = write_film(tmp_path / "other.mp4", numbered(9), NTSC_FILM)
    [path] = export_clips([Clip(counter, 0.834, 1.251, 1), Clip(mute, 0, 0.375, 0)], "joined", tmp_path)
    times, pictures, _ = decoded(path)
    assert [number_of(picture) for picture in pictures] == [*range(20, 30), *range(9)]
    assert times == pytest.approx([n / NTSC_FILM for n in range(19)], abs=1e-6)


@pytest.mark.parametrize(("time", "number"), [(0.2, 10), (1.3, 13), (1.5, 14), (1.9, 14)])
def test_a_still_stays_within_its_clips_trim(tmp_path, time, number):
    [path] = export_clips([Clip(write_film(tmp_path / "a.mp4", numbered(20)), 1, 1.5, time)], "stills", tmp_path)
    assert number_of(np.array(Image.open(path))) == number


def test_a_clip_has_every_microphone(tmp_path):
    video = with_tracks(tmp_path / "a.mxf", [(beeps(3, at), "eng") for at in ([1.2], [], [2.2])])
    assert beeps_in(cut(video, 1, 3, tmp_path)) == pytest.approx([0.2, 1.2], abs=0.005)
