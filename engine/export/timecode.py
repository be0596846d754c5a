"""SMPTE timecode, and the reels that editors know source videos by."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from opentimelineio import opentime

from shotfind.engine.export.sources import frame_on_show, reading
from shotfind.engine.media.video.container import open_video
from shotfind.engine.media.video.footage import Footage

TIMECODE_RATES = [*map(Fraction, (24, 25, 30, 48, 50, 60)), *(Fraction(n * 1000, 1001) for n in (24, 30, 48, 60))]
MAX_RATE_ERROR = 0.01  # phones and Matroska files state rates such as 29.83 and 19001/317


@dataclass(frozen=True)
class Reel:
    """What a video's tags and tracks tell an editor."""

    name: str  # the camera's, if it wrote one
    has_timecode: bool
    drop_frame: bool
    channels: int  # of sound


def reel(footage: Footage) -> Reel:
    with reading(Path(footage.path)), open_video(footage.path) as container:
        streams = container.streams
        tagged = [streams[footage.stream].metadata, container.metadata, *(other.metadata for other in streams)]
        tags = {name.lower(): value.strip() for one in reversed(tagged) for name, value in one.items()}
        layouts = [stream.codec_context.layout for stream in streams.audio if stream.codec_context]
        channels = sum(layout.nb_channels for layout in layouts)
    first = tags.get("timecode", "")
    drop_frame = first[8:9] in (";", ".") and timecode_rate(footage) in (Fraction(30000, 1001), Fraction(60000, 1001))
    return Reel(tags.get("reel_name", ""), bool(first), drop_frame, channels)


def timecode_rate(footage: Footage) -> Fraction | None:
    """The rate that editors take the video to have, if timecode can count at it."""
    nearest = min(TIMECODE_RATES, key=lambda rate: abs(rate - footage.frame_rate))
    return nearest if abs(footage.frame_rate / nearest - 1) < MAX_RATE_ERROR else None


def timecode_at(footage: Footage, tags: Reel, time: float) -> str | None:
    """The camera's timecode of the frame on show, if the video has one."""
    rate = timecode_rate(footage)
    if not (tags.has_timecode and rate):
        return None
    frames = opentime.RationalTime(footage.timecode + frame_on_show(footage, time), float(rate))
    return str(frames.to_timecode(float(rate), tags.drop_frame))
