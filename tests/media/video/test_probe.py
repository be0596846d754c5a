from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.video.probe import probe
from tests.counters import counter, every_second, key_frames, numbered, timeline
from tests.films import add_silence, write_film

MPEG2 = {"codec": "mpeg2video", "options": {"bf": "2", "b": "2M"}}
FORMATS = {
    "a.3gp": {"codec": "h263", "size": (176, 144)},
    "a.avi": {},
    "b.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "c.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p", "size": (145, 67)},
    "a.dv": {"codec": "dvvideo", "size": (720, 576)},
    "a.flv": {"codec": "flv"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "a.h264": {},
    "a.m2ts": {},
    "a.m2v": MPEG2,
    "a.mkv": {"codec": "ffv1"},
    "a.mov": {"codec": "prores", "pix_fmt": "yuv422p10le"},
    "a.mxf": MPEG2,
    "a.rm": {"codec": "rv20"},
    "a.vob": MPEG2,
    "a.webm": {"codec": "libvpx"},
    "a.wmv": {"codec": "wmv2"},
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_kind_of_file_gives_the_right_frames(tmp_path, name):
    film = counter(tmp_path / name, 60, **FORMATS[name])
    assert timeline(key_frames(film)) == every_second(3)
    assert probe(film).complete is not False


def test_a_probe_tells_what_the_file_holds(tmp_path):
    def prepare(stream):
        stream.container.metadata["creation_time"] = "2019-07-14T09:30:00Z"
        add_silence(stream.container, 1)

    footage = probe(counter(tmp_path / "a.mp4", 60, Fraction(30000, 1001), prepare=prepare))
    assert (footage.width, footage.height, footage.frame_rate) == (144, 64, Fraction(30000, 1001))
    assert footage.duration == pytest.approx(2, abs=0.1)
    assert footage.recorded == datetime(2019, 7, 14, 9, 30, tzinfo=UTC)
    assert footage.seekable
    assert footage.has_audio


def write_streams(path, *streams):
    """Each stream is (its one number, size, frames, disposition)."""
    with av.open(path, "w") as container:
        added = [
            container.add_stream("mjpeg", 5, width=width, height=height, pix_fmt="yuvj420p")
            for _, (width, height), _, _ in streams
        ]
        for stream, (*_, disposition) in zip(added, streams, strict=True):
            stream.disposition = disposition
        for stream, (number, size, count, _) in zip(added, streams, strict=True):
            for _ in range(count):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(number, size))))
    return path


@pytest.mark.parametrize(
    "other",
    [
        ((288, 128), 1, Disposition.attached_pic),
        ((288, 128), 1, Disposition.default),
        ((72, 32), 5, Disposition.default),
    ],
    ids=["cover art", "poster", "preview"],
)
def test_the_main_stream_is_read(tmp_path, other):
    film = write_streams(tmp_path / "a.mp4", (1, *other), (2, (144, 64), 5, Disposition.default))
    assert timeline(key_frames(film)) == [(0, 2)]


@pytest.mark.parametrize(("keyint", "seekable"), [("250", True), ("infinite", False)])
def test_a_long_video_with_one_codec_key_frame_is_read_in_one_go(tmp_path, keyint, seekable):
    options = {"preset": "ultrafast", "x264-params": f"keyint={keyint}:scenecut=0"}
    assert probe(counter(tmp_path / "a.mp4", 3250, size=(18, 2), options=options)).seekable is seekable


def test_sound_alone_is_no_video(tmp_path):
    with av.open(tmp_path / "a.mov", "w") as container:
        add_silence(container, 1)
    with pytest.raises(UnreadableVideo, match="sound but no video"):
        probe(tmp_path / "a.mov")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"These are notes, not a film.\n", "not a video"),
        (lambda data: data[: data.rindex(b"moov") - 4], "index is missing"),
        (lambda data: data[:48].ljust(data.rindex(b"moov") - 4, b"\0") + data[data.rindex(b"moov") - 4 :], "none of"),
    ],
)
def test_an_unreadable_file_gives_a_plain_reason(tmp_path, spoil, reason):
    film = counter(tmp_path / "a.mp4", 10)
    film.write_bytes(spoil(film.read_bytes()))
    with pytest.raises(UnreadableVideo, match=reason):
        probe(film)


def test_frames_past_the_size_limit_are_refused(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W16000 H9000 F25:1 C420\nFRAME\n" + bytes(100))
    with pytest.raises(UnreadableVideo, match="over the limit"):
        probe(tmp_path / "a.y4m")


def test_a_video_may_be_two_pixels_wide(tmp_path):
    film = write_film(tmp_path / "a.mp4", [np.full((2, 2, 3), 99, np.uint8)])
    assert [frame.picture.shape for frame in key_frames(film)] == [(2, 2, 3)]
