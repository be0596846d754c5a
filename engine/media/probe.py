"""Learn what a file holds and how to read it, at the cost of about one frame."""

from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from itertools import chain, islice, takewhile
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from shotfind.engine.media.bars import find_bars
from shotfind.engine.media.clock import BROADCAST_FORMATS, runs_steadily, stated_duration
from shotfind.engine.media.container import MAX_FRAME_PIXELS, UnreadableVideo, clock_origin, format_name, open_video
from shotfind.engine.media.decoder import Decoder
from shotfind.engine.media.footage import Footage
from shotfind.engine.media.framing import Crop, Orientation
from shotfind.engine.media.overview import overview
from shotfind.engine.media.renderer import Renderer
from shotfind.engine.media.truncation import is_complete

__all__ = ["Footage", "UnreadableVideo", "probe"]

SEEKABLE_FORMATS = BROADCAST_FORMATS | {"asf", "avi", "dv", "flv", "matroska", "mov", "nut"}
CLOCK_RATE = 1000  # a stated frame rate this high is only the clock of a variable one
LONG_VIDEO = 120  # seconds
LONGEST_GROUP = 3000  # frames from one codec key-frame to the next


def probe(path: str | Path) -> Footage:
    """Raises UnreadableVideo if the file gives no picture at all."""
    with open_video(path) as container:
        footage = _from_headers(str(path), container)
        first = next(Decoder(container, footage).frames(near=0), None)
        if first is None:
            raise UnreadableVideo("none of its frames can be decoded")
        footage = _with_seeking_checked(footage, container)
    as_stored = Renderer(Orientation(), Crop())
    crop = find_bars(map(as_stored.key_frame, chain([first], overview(footage))))
    matrix = first.frame.side_data.get("DISPLAYMATRIX")
    orientation = Orientation.from_matrix(bytes(matrix)) if matrix else Orientation()
    width, height = (max(1, round(side)) for side in crop.remainder(*first.size))
    if orientation.transpose:
        width, height = height, width
    return replace(footage, width=width, height=height, orientation=orientation, crop=crop)


def _from_headers(path: str, container: InputContainer) -> Footage:
    stream, duration = _main_stream(container), stated_duration(container)
    width, height = stream.codec_context.width, stream.codec_context.height
    if width * height > MAX_FRAME_PIXELS:
        raise UnreadableVideo(
            f"its frames are {width}×{height}, over the limit of {MAX_FRAME_PIXELS // 10**6} megapixels"
        )
    rates = (stream.guessed_rate, stream.average_rate)
    rate = next((rate for rate in rates if rate and 0 < rate < CLOCK_RATE), Fraction(30))
    kind = format_name(container)
    complete = is_complete(path, kind)
    # MXF keeps its index at the end, and without it gives wrong times after a seek.
    seeks_well = kind in SEEKABLE_FORMATS or (kind == "mxf" and complete is True)
    return Footage(
        path=path,
        duration=duration,
        seekable=duration is not None and seeks_well,
        width=width,
        height=height,
        frame_rate=Fraction(rate.numerator, rate.denominator),
        has_audio=bool(container.streams.audio),
        recorded=_recorded(stream.metadata | container.metadata),
        stream=stream.index,
        complete=complete,
    )


def _with_seeking_checked(footage: Footage, container: InputContainer) -> Footage:
    if not (footage.seekable and footage.duration):
        return footage
    stream = _main_stream(container)
    if format_name(container) in BROADCAST_FORMATS and not runs_steadily(container, stream, footage.duration):
        return replace(footage, seekable=False, duration=None)
    if footage.duration > LONG_VIDEO and not _has_codec_key_frames(container, stream, footage.duration / 2):
        return replace(footage, seekable=False)
    return footage


def _has_codec_key_frames(container: InputContainer, stream: VideoStream, near: float) -> bool:
    """Some screen recorders write only one, so that reading from anywhere means decoding from the start."""
    try:
        container.seek(round((clock_origin(container) + near) / (stream.time_base or 1)), stream=stream)
        following = islice(container.demux(stream), 1, 1 + LONGEST_GROUP)
        return sum(1 for _ in takewhile(lambda packet: not packet.is_keyframe, following)) < LONGEST_GROUP
    except (av.FFmpegError, IndexError):  # PyAV raises IndexError for a stream that appears midway
        return False


def _main_stream(container: InputContainer) -> VideoStream:
    """The stream that a player would pick: one that moves, then the default one, then the largest."""
    artwork = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & artwork]
    if not streams:
        raise UnreadableVideo("it has sound but no video" if container.streams.audio else "it holds no video")
    decodable = [stream for stream in streams if stream.codec_context]
    if not decodable:
        raise UnreadableVideo("its video codec is not supported")
    return max(decodable, key=_prominence)


def _prominence(stream: VideoStream) -> tuple[bool, bool, bool, int]:
    area = stream.codec_context.width * stream.codec_context.height
    return area > 0, stream.frames != 1, bool(stream.disposition & Disposition.default), area


def _recorded(tags: dict[str, str]) -> datetime | None:
    tags = {name.lower(): value for name, value in tags.items()}
    for name in ("com.apple.quicktime.creationdate", "creation_time", "date_recorded", "date"):
        try:
            moment = datetime.fromisoformat(tags.get(name, ""))
        except ValueError:
            continue
        if moment.year > 1970:  # a camera whose clock was never set writes 1904 or 1970
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
