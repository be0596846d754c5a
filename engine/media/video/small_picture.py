"""A tiny picture of a decoded frame, cheap enough to make of every frame."""

from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter
from numpy.typing import NDArray

from shotfind.engine.media.pictures.framing import Crop

WIDTH, HEIGHT = 64, 36
LUMA_SAMPLES, CHROMA_SAMPLES = 4, 1  # along each side of a pixel of the small picture
PLANAR_BITS = {
    **dict.fromkeys(["yuv420p", "yuv422p", "yuv444p", "yuv411p", "yuvj420p", "yuvj422p", "yuvj444p"], 8),
    **dict.fromkeys(["yuv420p10le", "yuv422p10le", "yuv444p10le"], 10),
}
SEMI_PLANAR_BITS = {"nv12": 8, "p010le": 16}  # U and V alternate in one plane


def small_picture(frame: av.VideoFrame, crop: Crop, scaler: VideoReformatter) -> NDArray[np.uint8]:
    """Full-range Y, U and V as (3, 36, 64), without bars, and turned as the frame is stored.

    Common pixel formats are sampled straight from their planes. The others go through `scaler`.
    """
    name = frame.format.name
    bits = PLANAR_BITS.get(name) or SEMI_PLANAR_BITS.get(name)
    if not bits or frame.planes[0].line_size < 0:
        return small_picture(_as_planar(frame, scaler), crop, scaler)
    is_full = frame.color_range == ColorRange.JPEG or name.startswith("yuvj")
    black, luma_gain, chroma_gain = (0, 1.0, 1.0) if is_full else (16, 255 / 219, 255 / 224)
    y, u, v = _planes(frame, bits)
    picture = np.empty((3, HEIGHT, WIDTH), np.uint8)
    for plane, target, samples, gain, offset in (
        (y, picture[0], LUMA_SAMPLES, luma_gain, -black * luma_gain),
        (u, picture[1], CHROMA_SAMPLES, chroma_gain, 128 - 128 * chroma_gain),
        (v, picture[2], CHROMA_SAMPLES, chroma_gain, 128 - 128 * chroma_gain),
    ):
        # Even lines are one field, so a cut between two fields gives no mixed picture, flagged as interlaced or not.
        small = _shrink(crop.apply(plane[::2]), samples)
        cv2.addWeighted(small, gain / 2 ** (bits - 8), small, 0, offset, target, cv2.CV_8U)
    return picture


def _planes(frame: av.VideoFrame, bits: int) -> list[NDArray[Any]]:
    rows: list[NDArray[Any]] = [
        np.frombuffer(memoryview(plane), np.uint8 if bits == 8 else np.uint16).reshape(plane.height, -1)
        for plane in frame.planes
    ]
    width = frame.planes[1].width
    chroma = rows[1:] if len(rows) == 3 else [rows[1][:, 0::2], rows[1][:, 1::2]]
    return [rows[0][:, : frame.width], *(plane[:, :width] for plane in chroma)]


def _shrink(plane: NDArray[Any], samples: int) -> NDArray[Any]:
    sampled = cv2.resize(plane, (WIDTH * samples, HEIGHT * samples), interpolation=cv2.INTER_NEAREST_EXACT)
    while sampled.shape[1] > WIDTH:  # OpenCV halves a picture far faster than it quarters one
        sampled = cv2.resize(sampled, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return sampled


def _as_planar(frame: av.VideoFrame, scaler: VideoReformatter) -> av.VideoFrame:
    return scaler.reformat(
        frame,
        WIDTH * LUMA_SAMPLES,
        frame.height,  # keeps the fields apart
        "yuv444p",
        dst_color_range=ColorRange.JPEG,
        interpolation=Interpolation.POINT,
        threads=1,
    )
