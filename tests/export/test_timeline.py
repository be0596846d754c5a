from fractions import Fraction

import av
import opentimelineio as otio
import pytest

from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import export_clips
from tests.counters import counter, number_in
from tests.films import photo, write_film
from tests.sounds import beeps, with_sound


def timeline_clip(video, start, end):
    [path] = export_clips([Clip(video, start, end, start)], "otio", video.parent)
    return otio.adapters.read_from_file(str(path)).tracks[0][0]


def test_an_edit_list_is_exact_at_23_976(tmp_path):
    rate = Fraction(24000, 1001)
    times = [n / rate for n in [*range(30), 86_399]]  # an hour, in which 24 frames a second drift by 86
    long = write_film(tmp_path / "é #1.mkv", [photo("brick", (32, 32))] * 31, rate, times=times)
    talk = with_sound(
        write_film(tmp_path / "pal.mp4", [photo("brick", (32, 32))] * 25, 25), tmp_path / "talk.mp4", {0: beeps(1, [0])}
    )
    start, end = (round(float(frame / rate), 3) for frame in (86_001, 86_049))
    [path] = export_clips([Clip(long, start, end, start), Clip(talk, 0.2, 5, 0.2)], "otio", tmp_path)

    pictures, sounds = otio.adapters.read_from_file(str(path)).tracks
    ranges = [(c.source_range.start_time.value, c.duration().value, c.duration().rate) for c in pictures]
    assert ranges == [(86_001, 48, 24000 / 1001), (5, 20, 25)]
    assert pictures[0].media_reference.target_url == long.as_uri()
    assert [type(item) for item in sounds] == [otio.schema.Gap, otio.schema.Clip]
    assert sounds.duration().to_seconds() == pytest.approx(2.802)


@pytest.mark.parametrize(
    ("name", "rate", "first", "at_frame_10"),
    [
        ("a.mov", 25, "01:00:00:00", "01:00:00:10"),
        ("a.mxf", 25, "10:20:30:20", "10:20:31:05"),
        ("a.mkv", 25, "10:20:30:20", "10:20:31:05"),
        ("a.mp4", Fraction(24000, 1001), "01:00:00:20", "01:00:01:06"),
        ("a.mov", Fraction(30000, 1001), "01:00:59:25", "01:01:00:05"),
        ("a.mov", Fraction(30000, 1001), "01:12:59;25", "01:13:00;07"),
        ("a.mov", Fraction(60000, 1001), "23:09:59;55", "23:10:00;05"),
    ],
)
def test_frames_are_numbered_by_the_cameras_timecode(tmp_path, name, rate, first, at_frame_10):
    video = counter(tmp_path / name, 20, rate, prepare=lambda stream: stream.container.metadata.update(timecode=first))
    clip = timeline_clip(video, float(10 / rate), 99)
    starts = clip.available_range().start_time, clip.source_range.start_time
    assert [start.to_timecode(float(rate), ";" in first) for start in starts] == [first, at_frame_10]
    assert (clip.available_range().duration.value, clip.duration().value) == (20, 10)


@pytest.mark.parametrize(("first", "stop"), [(0, 1), (30, 90), (100, 130)])
@pytest.mark.parametrize("delay", [0.023, 0.5])
def test_a_timeline_holds_the_clips_frames_where_the_sound_starts_first_and_ends_last(tmp_path, delay, first, stop):
    mute = counter(tmp_path / "mute.mp4", 120, 60, times=[1 + n / 60 for n in range(120)])
    video = with_sound(mute, tmp_path / "late.mkv", {1 - delay: beeps(2.04 + delay, [0])}, "pcm_s16le")
    start, end = delay + first / 60, delay + stop / 60
    used = timeline_clip(video, start, end).source_range
    with av.open(export_clips([Clip(video, start, end, start)], "clips", tmp_path)[0]) as clip:
        numbers = [number_in(frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
    assert numbers == list(range(first, min(stop, 120)))
    assert (used.start_time.value, used.duration.value) == (first, len(numbers))
