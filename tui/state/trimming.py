"""Moving a mark's in and out points. They land on frames, and at least one frame stays between them."""

from dataclasses import replace

from shotfind.engine import Mark
from shotfind.tui.state.reel import Reel


def with_in_point(mark: Mark, reel: Reel, seconds: float, frames: int) -> Mark:
    first = reel.at(mark.start + seconds, frames)
    start = first.time if first.until <= mark.end else reel.before(mark.end).time
    return replace(mark, start=min(max(start, 0), mark.end))


def with_out_point(mark: Mark, reel: Reel, seconds: float, frames: int) -> Mark:
    last = reel.at(reel.before(mark.end + seconds).time, frames)
    end = last.until if last.time >= mark.start else reel.at(mark.start).until
    return replace(mark, end=max(min(end, reel.video.duration), mark.start))
