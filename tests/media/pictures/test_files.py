import io
import os

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.pictures.files import read_picture
from tests.films import photo

COFFEE = photo("coffee")


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "WEBP"), ("CMYK", "JPEG"), ("P", "GIF"), ("RGBA", "TIFF")])
def test_any_colour_mode_gives_the_same_picture(mode, kind):
    image = Image.fromarray(COFFEE)
    picture = read_picture(saved(image.quantize() if mode == "P" else image.convert(mode), kind))
    assert np.abs(picture.astype(int) - COFFEE).mean() < 6


@pytest.mark.parametrize(
    ("level", "kind"), [(np.uint8(100), "PNG"), (np.uint16(25700), "PNG"), (np.float32(100 / 255), "TIFF")]
)
def test_greys_of_any_depth_keep_their_level(level, kind):
    picture = read_picture(saved(Image.fromarray(np.full((8, 8), level)), kind))
    assert np.array_equal(picture, np.full((8, 8, 3), 100))


def test_a_phones_heic_photo_is_turned_upright_once_and_a_broken_one_is_refused(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    pillow_heif.from_pillow(Image.fromarray(np.rot90(COFFEE))).save(path := tmp_path / "a.HEIC", exif=exif.tobytes())
    assert np.abs(read_picture(path).astype(int) - COFFEE).mean() < 6
    with pytest.raises(ShotfindError, match="Cannot read"):
        read_picture(path.read_bytes()[:2000])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_colour_profile_is_followed_unless_it_is_damaged(kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")  # red and blue
    for pixels, profile in ((COFFEE[..., ::-1], swapped), (COFFEE, srgb[:100])):
        picture = read_picture(saved(Image.fromarray(pixels), kind, icc_profile=profile))
        assert np.abs(picture.astype(int) - COFFEE).mean() < 6


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(COFFEE)).save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_picture(tmp_path / "a.png"), COFFEE)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white(mode):
    assert read_picture(saved(Image.new("RGBA", (8, 8), (255, 0, 0, 0)).convert(mode))).min() == 255


def test_a_screenshot_loses_its_bars_and_shrinks_to_a_key_frame():
    picture = read_picture(saved(ImageOps.pad(Image.fromarray(photo("chelsea", (1280, 720))), (1280, 1024))))
    assert picture.shape == pytest.approx((288, 512, 3), abs=8)
    assert picture[[0, -1]].mean() > 60


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"not a picture", "not a known kind"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a known kind"),
        (saved(Image.fromarray(COFFEE))[:5000], "truncated"),
        (b"P6 13000 13000 255\n", "over 150 megapixels"),
        (b"P6 90000 90000 255\n", "over 150 megapixels"),
    ],
    ids=["text", "postscript", "cut short", "large", "huge"],
)
def test_a_bad_image_gives_the_reason(data, reason):
    with pytest.raises(ShotfindError, match=reason):
        read_picture(data)


def test_a_missing_file_or_a_pipe_is_named(tmp_path):
    with pytest.raises(ShotfindError, match=r"a\.png: No such file"):
        read_picture(tmp_path / "a.png")
    os.mkfifo(tmp_path / "a.png")
    with pytest.raises(ShotfindError, match=r"a\.png: not a regular file"):
        read_picture(tmp_path / "a.png")
