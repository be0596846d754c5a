"""Turn decoded frames into pictures: upright, SDR, progressive, in square pixels and without bars."""

from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.pictures.framing import Crop, Orientation, Pixels, key_frame_scale
from shotfind.engine.media.pictures.hdr import HDR_TRANSFERS, to_sdr
from shotfind.engine.media.video.container import check_memory
from shotfind.engine.media.video.decoder import Decoded
from shotfind.engine.media.video.small_picture import small_picture

CLIP_SIDE = 40
SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
MATRICES = {  # by AVColorSpace
    1: Colorspace.ITU709,
    4: Colorspace.FCC,
    5: Colorspace.ITU601,
    6: Colorspace.ITU601,
    7: Colorspace.SMPTE240M,
    9: Colorspace.BT2020,
    10: Colorspace.BT2020,
}


class Renderer:
    def __init__(self, orientation: Orientation, crop: Crop) -> None:
        self._orientation, self._crop = orientation, crop
        # Each keeps its set-up for as long as the sizes stay the same.
        self._color_scaler, self._small_scaler = VideoReformatter(), VideoReformatter()

    def key_frame(self, decoded: Decoded) -> Pixels:
        return self._picture(decoded, key_frame_scale(*self._crop.remainder(*decoded.size)))

    def picture(self, decoded: Decoded, max_side: int | None) -> Pixels:
        longest = max(self._crop.remainder(*decoded.size))
        return self._picture(decoded, min(1.0, (max_side or longest) / longest))

    def small_picture(self, decoded: Decoded) -> NDArray[np.uint8]:
        return small_picture(decoded.frame, self._crop, self._small_scaler)

    def clip_frame(self, small: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A small picture's luma, upright and square."""
        grey = cv2.resize(small[0], (CLIP_SIDE, CLIP_SIDE), interpolation=cv2.INTER_AREA)
        return self._orientation.apply(np.asarray(grey, np.uint8))

    def _picture(self, decoded: Decoded, scale: float) -> Pixels:
        frame = decoded.frame
        width, height = (max(1, round(side * scale)) for side in decoded.size)
        if frame.color_trc in HDR_TRANSFERS or frame.color_primaries == ColorPrimaries.BT2020:
            # Planar, since FFmpeg gets packed 16-bit RGB wrong when the height does not change.
            signal = _convert(self._color_scaler, frame, width, height, "gbrp16le")
            picture = to_sdr(signal, frame.color_trc, frame.color_primaries != ColorPrimaries.BT709)
        elif frame.format.has_palette or any(component.is_alpha for component in frame.format.components):
            rgba = _convert(self._color_scaler, frame, width, height, "rgba")
            picture = np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), np.uint8)[..., :3]  # over black
        else:
            picture = _convert(self._color_scaler, frame, width, height, "rgb24")
        cropped_width, cropped_height = self._crop.remainder(*decoded.size)
        # Rounding each side of the crop may leave one line too many.
        cropped = self._crop.apply(picture)[: _lines(cropped_height * scale), : _lines(cropped_width * scale)]
        return self._orientation.apply(cropped)


def _lines(length: float) -> int:
    return max(1, round(length))


def _convert(scaler: VideoReformatter, frame: av.VideoFrame, width: int, height: int, to: str) -> NDArray[Any]:
    """Scale and convert colour in one step. Of an interlaced frame, keep one field."""
    try:
        converted = scaler.reformat(
            frame,
            width,
            frame.height if frame.interlaced_frame else height,  # FFmpeg may mix the fields if it scales them
            to,
            src_colorspace=_matrix(frame),
            dst_color_range=ColorRange.JPEG,
            interpolation=SCALING,
            threads=1,
        )
    except av.FFmpegError:
        check_memory()
        raise UnreadableVideo(f"its pixel format, {frame.format.name}, is not supported") from None
    if not frame.interlaced_frame:
        return converted.to_ndarray()
    field = converted.to_ndarray()[::2]
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_AREA if height < len(field) else cv2.INTER_LINEAR)


def _matrix(frame: av.VideoFrame) -> Colorspace:
    """The frame's own matrix, or the one that players assume for its size."""
    if frame.colorspace in MATRICES:
        return MATRICES[frame.colorspace]
    if frame.color_trc in HDR_TRANSFERS:
        return Colorspace.BT2020
    is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    return Colorspace.ITU709 if is_hd else Colorspace.ITU601
