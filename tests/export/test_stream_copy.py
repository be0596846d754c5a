import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine import Clip, ShotfindError, export_clips
from tests.counters import B_FRAMES, counter, number_in
from tests.sounds import RATE, beep_times, beeps, with_tracks

OPEN_GROUPS = {"x264-params": B_FRAMES["x264-params"] + ":open-gop=1"}


def pictures(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


@pytest.fixture(scope="module", params=[("a.mp4", OPEN_GROUPS), ("a.mkv", B_FRAMES), ("a.ts", B_FRAMES)])
def film(request, tmp_path_factory):
    """Six seconds, with a codec key-frame every 35 frames."""
    name, options = request.param
    path = counter(tmp_path_factory.mktemp("copy") / name, 150, options=options)
    return path, pictures(path)


@settings(max_examples=8)
@given(st.integers(0, 149), st.integers(0, 40))
def test_a_copy_holds_the_sources_own_frames_from_a_key_frame_and_says_which(film, first, length):
    (video, originals), remarks = film, []
    clip = Clip(video, first / 25, (first + length) / 25, 0)
    [path] = export_clips([clip], "copy", video.parent / "out", overwrite=True, on_remark=remarks.append)
    copied = pictures(path)
    start, stop = first // 35 * 35, number_in(copied[-1]) + 1
    assert np.array_equal(copied, originals[start:stop])
    assert 0 <= stop - min(first + max(length, 1), 150) <= 3  # up to the frame that the last B-frames need
    assert path.name == f"a_0h00m{start / 25:06.3f}s-0h00m{stop / 25:06.3f}s{video.suffix}"
    assert f" at 0:00:{start / 25:06.3f}, and ends" in remarks[0]


@pytest.mark.parametrize("name", ["copy.mov", "copy.mkv"])
def test_a_copy_keeps_every_track_in_step(tmp_path, name):
    video = with_tracks(tmp_path / "a.mov", [(beeps(3, [1.5]), "eng"), (beeps(3, [1.7]), "fin")])
    remarks = []
    [path] = export_clips([Clip(video, 1, 2, 1)], "copy", tmp_path / name, on_remark=remarks.append)
    assert "starts 0.040 s early, at 0:00:00.960" in remarks[0]
    for track, (language, beep) in enumerate([("eng", 1.5), ("fin", 1.7)]):
        with av.open(path) as copy:
            sound, shown = copy.streams.audio[track], copy.streams.video[0]
            assert (sound.language, sound.codec_context.name) == (language, "pcm_s24le")
            frames = list(copy.decode(sound))
            [heard] = beep_times(np.hstack([frame.to_ndarray()[0] for frame in frames]) / 2**31, RATE)
            delay = frames[0].time - shown.start_time * float(shown.time_base)
        assert heard + delay == pytest.approx(beep - 0.96, abs=0.002)


def test_a_copy_keeps_the_kind_of_prores_and_carries_the_timecode_on(tmp_path):
    def tag(stream):
        stream.metadata["timecode"] = "10:00:00:20"

    encoding = {"codec": "prores_ks", "pix_fmt": "yuv444p10le", "options": {"profile": "4444"}, "prepare": tag}
    [path] = export_clips([Clip(counter(tmp_path / "a.mov", 20, **encoding), 0.4, 0.6, 0)], "copy", tmp_path)
    with av.open(path) as copy:
        stream = copy.streams.video[0]
        assert (stream.metadata["timecode"], stream.codec_context.codec_tag) == ("10:00:01:05", "ap4h")
    assert list(map(number_in, pictures(path))) == list(range(10, 15))


def test_what_cannot_be_copied_is_refused(tmp_path):
    with pytest.raises(ShotfindError, match=r"\.mov file cannot hold the video .* ends in \.mkv"):
        export_clips([Clip(counter(tmp_path / "a.webm", 5, codec="libvpx"), 0, 1, 0)], "copy", tmp_path / "out/a.mov")
    with pytest.raises(ShotfindError, match="export clips"):
        export_clips([Clip(counter(tmp_path / "a.avi", 20), 0, 0.4, 0)], "copy", tmp_path / "out")
    assert not (tmp_path / "out").exists()
