"""Read an example image, and clean it as key-frames are cleaned."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.pictures.bars import find_bars
from shotfind.engine.media.pictures.framing import SHORT_SIDE, Pixels, key_frame_scale

MAX_PICTURE_PIXELS = 150_000_000
# Pillow knows more, but hands some of them, such as EPS, to other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "JPEG2000", "PPM", "TGA")


def read_picture(source: Path | bytes) -> Pixels:
    """Upright sRGB on white, without black bars, and no larger than a key-frame."""
    name = source if isinstance(source, Path) else "the image"
    try:
        image = _load(source)
    except UnidentifiedImageError as error:
        raise ShotfindError(f"Cannot read {name}: not a known kind of image. Use JPEG, PNG, WebP or HEIC.") from error
    except Image.DecompressionBombError as error:
        limit = MAX_PICTURE_PIXELS // 10**6
        raise ShotfindError(f"Cannot read {name}: it is over {limit} megapixels. Scale it down.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # all are raised for broken files
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise ShotfindError(f"Cannot read {name}: {reason}. Check the file.") from error
    crop = find_bars([np.asarray(_shrink(image))])
    return np.array(_shrink(Image.fromarray(crop.apply(np.asarray(image)))))


def _load(source: Path | bytes) -> Image.Image:
    if isinstance(source, Path) and source.exists() and not source.is_file():
        raise OSError("not a regular file")
    Image.init()
    register_heif_opener(thumbnails=False)
    formats = [name for name in FORMATS if name in Image.OPEN]
    with (
        warnings.catch_warnings(action="ignore"),  # of large images and odd EXIF data
        Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=formats) as image,
    ):
        if image.width * image.height > MAX_PICTURE_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (4 * SHORT_SIDE, 4 * SHORT_SIDE))  # JPEG can skip detail that would be scaled away
        return _to_rgb(ImageOps.exif_transpose(image))


def _to_rgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys at 255, not scale them
        levels = np.nan_to_num(np.asarray(image, np.float32))
        white = 1 if image.mode == "F" else 65535
        image = Image.fromarray((np.clip(levels / white, 0, 1) * 255 + 0.5).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode not in ("L", "CMYK"):  # those have profiles of their own kind
        image = image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers ignore a damaged one too
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")


def _shrink(image: Image.Image) -> Image.Image:
    scale = key_frame_scale(*image.size)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BOX)
