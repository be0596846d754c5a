"""A stretch of a video to export."""

from dataclasses import dataclass, replace
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.video.footage import FRAME_TOLERANCE

MAX_SECONDS = 10_000_000


@dataclass(frozen=True)
class Clip:
    """From the frame on show at `start` up to, but without, the one that begins at `end`."""

    video: Path
    start: float
    end: float
    time: float  # of its still
    note: str = ""  # the user's
    words: str = ""  # the line that matched, said or written

    def __post_init__(self) -> None:
        if not (0 <= self.start <= self.end < MAX_SECONDS and 0 <= self.time < MAX_SECONDS):
            raise ShotfindError(
                f"start {self.start}, end {self.end} and time {self.time} make no clip: "
                "give seconds from 0 up, with the start before the end"
            )

    def still(self) -> "Clip":
        """Its one frame. If trimming has left `time` outside, that is the nearest frame inside."""
        time = max(self.start, min(self.time, self.end - 2 * FRAME_TOLERANCE))
        return replace(self, start=time, end=time, time=time)


def clock(seconds: float) -> str:
    """Such as 0:12:41.000."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
