import os
import shutil

import pytest
from hypothesis import given

from benchmarks.handover import shown_by_mpv
from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import export_clips
from shotfind.engine.export.timelines.playlist import as_mpv_playlist
from tests.counters import counter
from tests.export.test_lists import clips

needs_mpv = pytest.mark.skipif(not shutil.which("mpv"), reason="mpv is not installed")


def recording(path, clock=600, **encoding):
    """Eight seconds at 25 frames a second, with a codec key-frame every 35 frames."""
    return counter(path, 200, times=[clock + n / 25 for n in range(200)], **encoding)


def playlist(video, *stretches):
    return export_clips([Clip(video, start, end, start) for start, end in stretches], "mpv", video.parent)[0]


@given(clips)
def test_a_playlist_gives_each_name_by_its_length(clip):
    header, length, rest = as_mpv_playlist([clip]).split(b"%", 2)
    assert header == b"# mpv EDL v0\n"
    assert (rest[: int(length)], rest[int(length) :]) == (os.fsencode(clip.video), b",1.498000,2.500000\n")


@needs_mpv
@pytest.mark.parametrize(("name", "clock"), [("a,b.mp4", 0), ("a.mp4", 50), ("a.mkv", 50), ("a.flv", 50)])
def test_mpv_plays_the_clips_frames_wherever_the_files_clock_starts(tmp_path, name, clock):
    video = recording(tmp_path / name, clock)
    assert shown_by_mpv(playlist(video, (5, 5.4), (1, 1.2))) == [*range(125, 135), *range(25, 30)]


@needs_mpv
@pytest.mark.parametrize(("name", "clock"), [("a.ts", 600), ("a.m2ts", 1.4), ("wraps.ts", 2**33 / 90_000 - 2)])
def test_mpv_plays_a_broadcast_from_a_codec_key_frame_near_the_start(tmp_path, name, clock):
    on_one, just_before_one, far_from_the_next = (4.2, 4.6), (5.4, 6), (3, 3.4)
    shown = shown_by_mpv(playlist(recording(tmp_path / name, clock), on_one, just_before_one, far_from_the_next))
    assert shown == [*range(105, 115), *range(140, 150), *range(70, 85)]


@needs_mpv
def test_a_playlist_that_is_made_while_a_broadcast_is_offline_plays_once_it_is_back(tmp_path):
    path = playlist(tmp_path / "a.MTS", (5.4, 6))
    recording(tmp_path / "a.MTS", format="mpegts")
    assert shown_by_mpv(path) == list(range(140, 150))


def test_a_broadcast_whose_clock_jumps_is_refused(tmp_path):
    (tmp_path / "both.ts").write_bytes(recording(tmp_path / "part.ts").read_bytes() * 2)
    with pytest.raises(ShotfindError, match=r"clock of .* jumps"):
        playlist(tmp_path / "both.ts", (10, 11))
