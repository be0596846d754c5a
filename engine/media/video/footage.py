"""What is known of a video before it is decoded."""

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction

from shotfind.engine.media.pictures.framing import Crop, Orientation

# A time that was rounded, or stored as float32, still means its frame if it is this close, in seconds.
FRAME_TOLERANCE = 0.002


@dataclass(frozen=True)
class StreamFormat:
    """As the file's header states it, with the picture turned upright."""

    width: int
    height: int
    frame_rate: Fraction
    codec: str
    sound_codec: str | None


@dataclass(frozen=True)
class Footage:
    path: str
    duration: float | None  # seconds, as the file states them
    seekable: bool  # reading may begin anywhere, quickly and with true times
    width: int  # as shown: upright, in square pixels, without bars
    height: int
    frame_rate: Fraction
    has_audio: bool
    recorded: datetime | None
    stream: int  # the index of the video stream in the container
    complete: bool | None  # whether the file is as long as its header says, if that says
    orientation: Orientation = field(default_factory=Orientation)
    crop: Crop = field(default_factory=Crop)  # of the frame as stored
    first_picture: float = 0.0  # its time; the sound may begin earlier
    timecode: int = 0  # the camera's, for the first picture, in frames since midnight
