"""A stretch of a video to export."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.video.footage import FRAME_TOLERANCE
from shotfind.engine.paths import absolute
from shotfind.engine.text import text_lines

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


def read_clips(lines: Iterable[bytes]) -> list[Clip]:
    """The clips in the JSON lines of `search` or `similar`. A compilation's come in its own order."""
    ordered = []
    for number, line in enumerate(text_lines(b"".join(lines)), 1):
        try:
            if line.strip():
                fields = json.loads(line)
                ordered.append((_clip(fields), _seconds(fields, "query_start", math.inf)))
        except ShotfindError as error:
            raise ShotfindError(f"line {number}: {error}") from error
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            raise ShotfindError(
                f"line {number} is no JSON object with a video, start and end: "
                "pipe in `shotfind search --json` or `shotfind similar --json`"
            ) from error
    return [clip for clip, _ in sorted(ordered, key=lambda pair: pair[1])]


def _clip(fields: dict[str, Any]) -> Clip:
    video = absolute(fields["video"])
    if "start" in fields or "end" in fields:
        start, end = _seconds(fields, "start"), _seconds(fields, "end")
    else:  # `similar` lists whole videos
        from shotfind.engine.export.sources import source

        start, end = 0.0, source(video).duration or MAX_SECONDS - 1
    return Clip(video, start, end, _seconds(fields, "time", start))


def _seconds(fields: dict[str, Any], name: str, default: float | None = None) -> float:
    value: Any = default if fields.get(name) is None else fields[name]
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ShotfindError(f"its {name} is {json.dumps(value)[:40]}: give a number of seconds") from None
