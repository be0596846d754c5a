from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from shotfind.engine.media.video.probe import probe
from tests.counters import counter, every_second, key_frames, timeline
from tests.films import photo, write_film

ORANGE = (224, 112, 32)
BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
MATRIX_TAGS = {"itu601": 6, "itu709": 1, "bt2020": 9}


def tagged(**tags):
    def prepare(stream):
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)

    return prepare


def difference(a, b):
    return np.abs(np.asarray(a, float) - b).mean()


def plain_yuv(rgb, matrix, size=(64, 48), pix_fmt="yuv420p", color_range=ColorRange.MPEG):
    signal = np.full((size[1], size[0], 3), np.asarray(rgb) * 65535).astype(np.uint16)
    frame = av.VideoFrame.from_ndarray(signal, "rgb48le")
    return frame.reformat(format=pix_fmt, dst_colorspace=matrix, dst_color_range=color_range)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_or_mirrored_video_is_upright(tmp_path, turns, mirrored):
    upright = photo("coffee", (160, 96))
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns).copy()
    film = write_film(tmp_path / "a.mp4", [stored], prepare=lambda s: s.set_display_rotation(90 * turns, mirrored))
    (frame,), (plain,) = key_frames(film), key_frames(write_film(tmp_path / "b.mp4", [upright]))
    assert (probe(film).width, probe(film).height) == (160, 96)
    assert difference(frame.picture, upright) < 8
    assert difference(frame.clip, plain.clip) < 7


@pytest.mark.parametrize(("degrees", "shape"), [(0, (64, 192, 3)), (90, (192, 64, 3))])
def test_pixels_are_made_square_before_turning(tmp_path, degrees, shape):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        stream.set_display_rotation(degrees)

    assert key_frames(counter(tmp_path / "a.mp4", 1, prepare=prepare))[0].picture.shape == shape


def test_a_change_of_size_and_pixel_aspect_is_followed(tmp_path):
    first = counter(tmp_path / "a.h264", 50, prepare=tagged(sample_aspect_ratio=Fraction(1)))
    second = counter(
        tmp_path / "b.h264", 50, size=(144, 128), first=50, prepare=tagged(sample_aspect_ratio=Fraction(2))
    )
    first.write_bytes(first.read_bytes() + second.read_bytes())
    frames = key_frames(first)
    assert timeline(frames) == every_second(4)
    assert [frame.picture.shape[:2] for frame in frames] == [(64, 144)] * 2 + [(128, 288)] * 2


@pytest.mark.parametrize("height", [240, 480, 576])
def test_interlaced_video_shows_no_combing(tmp_path, height):
    woven = np.full((height, 320, 3), 200, np.uint8)
    woven[1::2] = 50
    film = write_film(tmp_path / "a.ts", [woven] * 3, options={"x264-params": "interlaced=1:tff=1"})
    assert np.ptp(key_frames(film)[0].picture) < 10


@pytest.mark.parametrize(
    ("matrix", "size", "is_tagged"),
    [
        ("itu601", (64, 48), False),
        ("itu709", (1280, 720), False),
        ("itu709", (64, 48), True),
        ("itu601", (1280, 720), True),
    ],
)
def test_the_matrix_is_the_tagged_one_or_follows_from_the_size(tmp_path, matrix, size, is_tagged):
    frame = plain_yuv(np.divide(ORANGE, 255), matrix, size)
    frame.colorspace = 2  # unspecified
    film = write_film(tmp_path / "a.mp4", [frame], prepare=tagged(colorspace=MATRIX_TAGS[matrix] if is_tagged else 2))
    assert difference(key_frames(film)[0].picture, ORANGE) < 2


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le", "yuv444p10le"])
@pytest.mark.parametrize("color_range", [ColorRange.MPEG, ColorRange.JPEG])
def test_any_depth_and_range_gives_the_same_colour_and_grey(tmp_path, pix_fmt, color_range):
    stored = plain_yuv(np.divide((240, 230, 180), 255), "itu601", pix_fmt=pix_fmt, color_range=color_range)
    (frame,) = key_frames(
        write_film(tmp_path / "a.mkv", [stored], pix_fmt=pix_fmt, prepare=tagged(color_range=color_range))
    )
    assert difference(frame.picture, (240, 230, 180)) < 2
    assert difference(frame.clip, 227) < 2.5


def pq(nits):
    power = (nits / 10_000) ** (2610 / 16384)
    return ((3424 + 77216 * power) / (4096 + 76544 * power)) ** (2523 / 32)


def hlg(nits):
    display = nits / 1000
    scene = display * (display @ [0.2627, 0.6780, 0.0593]) ** (-1 / 6)
    logarithmic = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithmic)


def seen_as_hdr(path, color, encode, transfer, white=203):
    nits = BT709_TO_BT2020 @ np.divide(color, 255) ** 2.4 * white
    frame = plain_yuv(encode(nits), "bt2020", pix_fmt="yuv420p10le")
    tags = tagged(color_trc=transfer, color_primaries=ColorPrimaries.BT2020, colorspace=MATRIX_TAGS["bt2020"])
    return key_frames(write_film(path, [frame], pix_fmt="yuv420p10le", prepare=tags))[0].picture[24, 32]


@pytest.mark.parametrize(("encode", "transfer"), [(pq, ColorTrc.SMPTE2084), (hlg, ColorTrc.ARIB_STD_B67)])
@pytest.mark.parametrize("color", [ORANGE, (60, 112, 128)])
def test_hdr_gives_the_colours_of_sdr(tmp_path, encode, transfer, color):
    assert difference(seen_as_hdr(tmp_path / "a.mp4", color, encode, transfer), color) < 4


def test_an_hdr_highlight_keeps_its_hue(tmp_path):
    seen = seen_as_hdr(tmp_path / "a.mp4", ORANGE, pq, ColorTrc.SMPTE2084, white=2000)
    assert difference(seen, np.multiply(ORANGE, 255 / 224)) < 5


def test_what_is_transparent_is_black(tmp_path):
    rgba = np.full((48, 64, 4), (*ORANGE, 255), np.uint8)
    rgba[:, :32, 3] = 0
    film = write_film(tmp_path / "a.mov", [av.VideoFrame.from_ndarray(rgba, "rgba")], codec="png", pix_fmt="rgba")
    assert key_frames(film)[0].picture[24, [8, 56]].tolist() == [[0, 0, 0], list(ORANGE)]
