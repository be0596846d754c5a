"""Learn what a file holds and how to read it, at the cost of about one frame."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from pathlib import Path

from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from shotfind.engine.media.bars import find_bars
from shotfind.engine.media.clock import BROADCAST_FORMATS, runs_steadily, stated_duration
from shotfind.engine.media.container import MAX_FRAME_PIXELS, UnreadableVideo, format_name, open_video
from shotfind.engine.media.decoder import Decoded, Decoder
from shotfind.engine.media.footage import Footage
from shotfind.engine.media.framing import Crop, Orientation
from shotfind.engine.media.renderer import Renderer
from shotfind.engine.media.sampling import Sampling
from shotfind.engine.media.skipping import sampled_frames
from shotfind.engine.media.truncation import is_complete

__all__ = ["Footage", "UnreadableVideo", "probe"]

SEEKABLE_FORMATS = BROADCAST_FORMATS | {"asf", "avi", "dv", "flv", "matroska", "mov", "nut"}
BAR_SAMPLES = 16
BAR_SEARCH = 600  # seconds, where the file has to be read in order
SHORT_CLIP = 30  # seconds; as much is read through, not sought in
FEW_SAMPLES = 3


def probe(path: str | Path) -> Footage:
    """Raises UnreadableVideo if the file gives no picture at all."""
    with open_video(path) as container:
        footage = _from_headers(str(path), container)
        first = next(Decoder(container, footage).frames(near=0), None)
        if first is None:
            raise UnreadableVideo("none of its frames can be decoded")
        if footage.duration and footage.seekable and format_name(container) in BROADCAST_FORMATS:
            steady = runs_steadily(container, _main_stream(container), footage.duration)
            footage = replace(footage, seekable=steady, duration=footage.duration if steady else None)
    as_stored = Renderer(Orientation(), Crop())
    crop = find_bars(map(as_stored.key_frame, chain([first], _samples(footage))))
    matrix = first.frame.side_data.get("DISPLAYMATRIX")
    orientation = Orientation.from_matrix(bytes(matrix)) if matrix else Orientation()
    width, height = (max(1, round(side)) for side in crop.remainder(*first.size))
    if orientation.transpose:
        width, height = height, width
    return replace(footage, width=width, height=height, orientation=orientation, crop=crop)


def _from_headers(path: str, container: InputContainer) -> Footage:
    stream, duration = _main_stream(container), stated_duration(container)
    if stream.width * stream.height > MAX_FRAME_PIXELS:
        raise UnreadableVideo(
            f"its frames are {stream.width}×{stream.height}, over the limit of {MAX_FRAME_PIXELS // 10**6} megapixels"
        )
    rate = stream.guessed_rate or stream.average_rate or Fraction(25)
    kind = format_name(container)
    complete = is_complete(path, kind)
    # MXF keeps its index at the end, and without it gives wrong times after a seek.
    seeks_well = kind in SEEKABLE_FORMATS or (kind == "mxf" and complete is True)
    return Footage(
        path=path,
        duration=duration,
        seekable=duration is not None and seeks_well,
        width=stream.width,
        height=stream.height,
        frame_rate=Fraction(rate.numerator, rate.denominator),
        has_audio=bool(container.streams.audio),
        recorded=_recorded(stream.metadata | container.metadata),
        stream=stream.index,
        complete=complete,
    )


def _main_stream(container: InputContainer) -> VideoStream:
    """The stream that a player would pick: one that moves, then the default one, then the largest."""
    artwork = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & artwork]
    if not streams:
        raise UnreadableVideo("it has sound but no video" if container.streams.audio else "it holds no video")
    decodable = [stream for stream in streams if stream.codec_context]
    if not decodable:
        raise UnreadableVideo("its video codec is not supported")
    return max(
        decodable,
        key=lambda s: (
            s.width > 0,
            s.frames != 1,
            bool(s.disposition & Disposition.default),
            s.width * s.height,
        ),
    )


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


def _samples(footage: Footage) -> Iterator[Decoded]:
    """Frames from all over a video: the codec's key-frames, and if those are few, frames between them."""
    duration = footage.duration or BAR_SEARCH
    step = (duration if footage.seekable else min(duration, BAR_SEARCH)) / BAR_SAMPLES
    codec_key_frames = Sampling(step, codec_key_frames=True, motion=False)
    times: set[float] = set()
    if footage.seekable and duration > SHORT_CLIP:
        with open_video(footage.path) as container:
            decoder = Decoder(container, footage, partial(sampled_frames, codec_key_frames))
            for sample in range(1, BAR_SAMPLES):
                for decoded in islice(decoder.frames(near=sample * step), 1):
                    times.add(decoded.time)
                    yield decoded
    else:
        for decoded in _in_order(footage, codec_key_frames, BAR_SEARCH):
            times.add(decoded.time)
            yield decoded
    if len(times) < FEW_SAMPLES:
        yield from _in_order(footage, Sampling(min(step, 2), motion=False), SHORT_CLIP)


def _in_order(footage: Footage, sampling: Sampling, until: float) -> Iterator[Decoded]:
    with open_video(footage.path) as container:
        slot = 0
        for decoded in Decoder(container, footage, partial(sampled_frames, sampling)).frames(near=0):
            if decoded.time > until:
                return
            if sampling.slot(decoded.time) > slot:
                slot = sampling.slot(decoded.time)
                yield decoded
