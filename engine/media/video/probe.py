"""Learn what a file holds and how to read it, at the cost of about one frame."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path

from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.pictures.bars import find_bars
from shotfind.engine.media.pictures.framing import Crop, Orientation
from shotfind.engine.media.video.clock import BROADCAST_FORMATS, stated_duration
from shotfind.engine.media.video.container import (
    MAX_FRAME_PIXELS,
    clock_origin,
    format_name,
    open_video,
    passing_over_damage,
)
from shotfind.engine.media.video.decoder import Decoded, Decoder
from shotfind.engine.media.video.footage import Footage, StreamFormat
from shotfind.engine.media.video.jumps import runs_steadily
from shotfind.engine.media.video.renderer import Renderer
from shotfind.engine.media.video.sampling import Sampling, sampled_frames
from shotfind.engine.media.video.truncation import is_complete

SEEKABLE_FORMATS = BROADCAST_FORMATS | {"asf", "avi", "dv", "flv", "matroska", "mov", "nut"}
CLOCK_RATE = 1000  # a stated frame rate this high is only the clock of a variable one
LONG_VIDEO = 120  # seconds
LONGEST_GROUP = 3000  # frames from one codec key-frame to the next

# Black bars are looked for in a few frames from all over the video.
SAMPLES = 16
FEW_SAMPLES = 3
SHORT_CLIP = 30  # seconds; as much is quicker to read through than to seek in
LONGEST_READ = 600  # seconds
BLIND_STEP = 8  # seconds between samples, when the duration is unknown
CLOSE_STEP = 2  # seconds


def probe(path: str | Path, keep_bars: bool = False) -> Footage:
    """Raises UnreadableVideo if the file gives no picture at all. Most of its time goes to finding black bars."""
    with open_video(path) as container:
        footage = _from_headers(str(path), container)
        first = next(Decoder(container, footage).frames(near=0), None)
        if first is None:
            raise UnreadableVideo("none of its frames can be decoded")
        footage = _with_seeking_checked(footage, container)
    as_stored = Renderer(Orientation(), Crop())
    crop = Crop() if keep_bars else find_bars(map(as_stored.key_frame, chain([first], _overview(footage))))
    orientation = _orientation(first)
    width, height = (max(1, round(side)) for side in crop.remainder(*first.size))
    if orientation.transpose:
        width, height = height, width
    return replace(footage, width=width, height=height, orientation=orientation, crop=crop, first_picture=first.time)


def stream_format(path: str | Path) -> StreamFormat:
    with open_video(path) as container:
        footage, codec = _from_headers(str(path), container), _main_stream(container).codec_context.codec
        sounds = (sound.codec_context.codec.canonical_name for sound in container.streams.audio if sound.codec_context)
        size, first = (footage.width, footage.height), next(Decoder(container, footage).frames(near=0), None)
        width, height = size[::-1] if first and _orientation(first).transpose else size
        return StreamFormat(width, height, footage.frame_rate, codec.canonical_name, next(sounds, None))


def _orientation(decoded: Decoded) -> Orientation:
    matrix = decoded.frame.side_data.get("DISPLAYMATRIX")
    return Orientation.from_matrix(bytes(matrix)) if matrix else Orientation()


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
        timecode=_timecode(container, stream, Fraction(rate.numerator, rate.denominator)),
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
    with passing_over_damage():
        container.seek(round((clock_origin(container) + near) / (stream.time_base or 1)), stream=stream)
        following = islice(container.demux(stream), 1, 1 + LONGEST_GROUP)
        return sum(1 for _ in takewhile(lambda packet: not packet.is_keyframe, following)) < LONGEST_GROUP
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


def _timecode(container: InputContainer, stream: VideoStream, rate: Fraction) -> int:
    """From a tag such as 01:00:00:00. A semicolon or a dot before the frames means drop-frame."""
    tagged = (stream.metadata, container.metadata, *(other.metadata for other in container.streams))
    values = (value for tags in tagged for name, value in tags.items() if name.lower() == "timecode")
    match = re.fullmatch(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})", next(values, "").strip())
    if not match:
        return 0
    nominal_rate, minutes = round(rate), int(match[1]) * 60 + int(match[2])
    frames = (minutes * 60 + int(match[3])) * nominal_rate + int(match[5])
    if match[4] != ":" and nominal_rate % 30 == 0:  # at 29.97, nine minutes in ten skip their first two numbers
        frames -= nominal_rate // 15 * (minutes - minutes // 10)
    return frames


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


def _overview(footage: Footage) -> Iterator[Decoded]:
    """The codec's key-frames, evenly spread, and if those are few, frames between them."""
    duration = footage.duration
    if duration and footage.seekable and duration > SHORT_CLIP:
        step = duration / SAMPLES
        samples = _by_seeking(footage, Sampling(step, codec_key_frames=True, motion=False))
    else:
        step = min(duration, LONGEST_READ) / SAMPLES if duration else BLIND_STEP
        samples = _in_order(footage, Sampling(step, codec_key_frames=True, motion=False), LONGEST_READ)
    times = set()
    for decoded in samples:
        times.add(decoded.time)
        yield decoded
    if len(times) < FEW_SAMPLES:
        yield from _in_order(footage, Sampling(min(step, CLOSE_STEP), motion=False), SHORT_CLIP)


def _by_seeking(footage: Footage, sampling: Sampling) -> Iterator[Decoded]:
    with open_video(footage.path) as container:
        decoder = Decoder(container, footage, partial(sampled_frames, sampling))
        for sample in range(1, SAMPLES):
            yield from islice(decoder.frames(near=sample * sampling.interval), 1)


def _in_order(footage: Footage, sampling: Sampling, until: float) -> Iterator[Decoded]:
    with open_video(footage.path) as container:
        slot = 0
        for decoded in Decoder(container, footage, partial(sampled_frames, sampling)).frames(near=0):
            if decoded.time > until:
                return
            if sampling.slot(decoded.time) > slot:
                slot = sampling.slot(decoded.time)
                yield decoded
