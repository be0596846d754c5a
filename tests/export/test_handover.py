"""The quick part of benchmarks/handover.py, which also has ffmpeg and melt read the exports."""

import av
import pytest

from benchmarks.handover import ADAPTERS, FRAMES, RATES, basket, first_frame, read_by_otio, shown_by_mpv, sources
from shotfind.engine import export_clips
from tests.counters import number_in
from tests.export.test_playlist import needs_mpv


@pytest.fixture(scope="module", params=["23.976", "25", "29.97 drop-frame", "29.97 non-drop", "60"])
def reel(request, tmp_path_factory):
    rate, timecodes = RATES[request.param]
    videos, handles = sources(tmp_path_factory.mktemp("reel"), rate, timecodes), 0.1 * (rate != 25)
    clips, frames = basket(videos, rate, 6, handles, seed=0)
    return rate, dict(zip(videos, timecodes, strict=True)), clips, handles, frames


def test_the_video_and_every_timeline_hold_the_baskets_frames(reel, tmp_path):
    rate, timecodes, clips, handles, frames = reel
    with av.open(export_clips(clips, "joined", tmp_path / "reel.mov", handles=handles)[0]) as movie:
        assert [number_in(frame.to_ndarray(format="rgb24")) for frame in movie.decode(video=0)] == frames
    shift = {video: n * FRAMES - first_frame(timecodes[video], rate) for n, video in enumerate(timecodes)}
    for format in ADAPTERS:
        cuts = read_by_otio(export_clips(clips, format, tmp_path, handles=handles)[0], format, rate)
        assert [first + shift[video] + n for video, first, length in cuts for n in range(length)] == frames, format


@needs_mpv
def test_mpv_plays_the_baskets_frames(reel, tmp_path):
    _, _, clips, handles, frames = reel
    assert shown_by_mpv(export_clips(clips, "mpv", tmp_path, handles=handles)[0]) == frames
