"""Stills and H.264 videos. They are encoded afresh, and so can begin at any frame."""

import io
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)
from PIL import Image, ImageOps

from shotfind.engine.export.clip import Clip
from shotfind.engine.export.sources import first_picture, showings
from shotfind.engine.export.timecode import timecode_rate
from shotfind.engine.export.videos.containers import create
from shotfind.engine.export.videos.soundtrack import Soundtrack
from shotfind.engine.media.pictures.framing import Pixels
from shotfind.engine.media.video.footage import Footage

# Without B-frames, each packet's duration is its frame's, which a variable frame rate needs.
X264 = {"crf": "18", "preset": "veryfast", "bf": "0"}
TICKS_A_SECOND = 240  # roughly: fine enough for uneven frames, coarse enough to undo a container's rounding
MAX_CONSTANT_RATE = Fraction(60)  # the highest that all editors take for a timeline
SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP


def still(footage: Footage, clip: Clip) -> bytes:
    """The frame on show at the clip's start, as a full-size PNG."""
    png = io.BytesIO()
    Image.fromarray(first_picture(footage, clip)).save(png, "png", compress_level=3)
    return png.getvalue()


def write_movie(pieces: list[tuple[Footage, Clip]], ending: str, path: Path) -> Iterator[float]:
    """Write the pieces, one after another, to a file of the kind `ending`. Yields the fraction that is done."""
    videos = [footage for footage, _ in pieces]
    largest = max(videos, key=lambda video: video.width * video.height)
    rates = {timecode_rate(video) or video.frame_rate for video in videos}
    is_mixed = len(rates) > 1  # editors handle a changing rate badly
    rate = min(max(rates), MAX_CONSTANT_RATE) if is_mixed else max(video.frame_rate for video in videos)
    total = sum(clip.end - clip.start for _, clip in pieces)
    with create(path, ending) as container:
        pictures = _PictureTrack(container, largest.width, largest.height, rate, is_constant=is_mixed)
        soundtrack = Soundtrack(container) if any(video.has_audio for video in videos) else None
        for footage, clip in pieces:
            shift = None  # from the source's clock to the movie's
            for start, end, picture in showings(footage, clip):
                if shift is None:
                    shift = pictures.end - start
                    if soundtrack:
                        soundtrack.cut_to(footage, start)
                pictures.show_until(end + shift, picture)
                if soundtrack:
                    soundtrack.play_until(pictures.end)
                yield pictures.end / max(total, pictures.end)
        pictures.finish()
        if soundtrack:
            soundtrack.finish()


class _PictureTrack:
    """Each picture is one frame of its own length. At a constant rate, pictures are repeated or left out instead."""

    def __init__(self, container: OutputContainer, width: int, height: int, rate: Fraction, is_constant: bool) -> None:
        rate = rate.limit_denominator(1001)
        self._is_constant = is_constant
        self._tick = 1 / rate if is_constant else 1 / (rate * max(round(TICKS_A_SECOND / rate), 1))
        self._container = container
        self._stream = stream = container.add_stream("libx264", rate, X264, time_base=self._tick)
        codec = stream.codec_context
        codec.width, codec.height = (max(side - side % 2, 2) for side in (width, height))  # for 4:2:0
        codec.pix_fmt, codec.color_range, codec.colorspace = "yuv420p", ColorRange.MPEG, Colorspace.ITU709
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_type = "AUTO"
        self._converter = VideoReformatter()
        self._ticks = 0
        self._durations: dict[int | None, int] = {}  # of the frames inside the encoder, by pts

    @property
    def end(self) -> float:
        return float(self._ticks * self._tick)

    def show_until(self, time: float, picture: Pixels) -> None:
        ticks = round(time / self._tick) - self._ticks
        if self._is_constant and self._ticks and ticks < 1:
            return
        frame = self._converter.reformat(
            av.VideoFrame.from_ndarray(self._fit(picture), "rgb24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=SCALING,
        )
        for duration in [1] * max(ticks, 1) if self._is_constant else [max(ticks, 1)]:
            frame.pts, frame.time_base = self._ticks, self._tick
            self._durations[frame.pts] = duration
            self._ticks += duration
            self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)

    def _fit(self, picture: Pixels) -> Pixels:
        """Drop an odd last line, or scale a picture of another size and put it on black."""
        width, height = self._stream.codec_context.width, self._stream.codec_context.height
        if picture.shape[0] - height in (0, 1) and picture.shape[1] - width in (0, 1):
            return np.ascontiguousarray(picture[:height, :width])
        return np.asarray(ImageOps.pad(Image.fromarray(picture), (width, height)))
