"""A known-item search task, by the rules of the Video Browser Showdown (thesis §7.3.1 and §8)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from shotfind.engine import Filters, IndexedVideo, Library, ShotfindError

TIME_LIMIT = 360.0  # seconds, as for the archive tasks of table 8.1
SHORTEST, LONGEST = 10.0, 20.0  # seconds of a segment


def score(seconds: float, submissions: int, limit: float = TIME_LIMIT) -> float:
    """Thesis eq. 8.1. The right submission counts among them, so the first mistake is free."""
    return (100 - 50 * seconds / limit) / max(1, submissions - 1)


@dataclass(frozen=True)
class Task:
    video: Path
    start: float
    end: float
    submissions: int = 0
    solved_after: float | None = None  # seconds

    @property
    def points(self) -> float:
        return 0 if self.solved_after is None else score(self.solved_after, self.submissions)

    def submit(self, video: Path, time: float, seconds: float) -> Task:
        """Answer with the frame at `time`, that many `seconds` into the task."""
        if self.solved_after is not None or seconds > TIME_LIMIT:
            return self
        right = video == self.video and self.start <= time <= self.end
        return replace(self, submissions=self.submissions + 1, solved_after=seconds if right else None)


def random_videos(library: Library, limits: Filters, chance: Random, count: int) -> list[IndexedVideo]:
    """Every key-frame under the limiting paths has the same chance that its video is drawn."""
    files = [file for file in library.files() if file.key_frames]
    if limits.inside:
        files = [file for file in files if any(map(file.video.is_relative_to, limits.inside))]
    if not files:
        raise ShotfindError("there are no indexed videos here yet: add some first")
    return [library.video(file.video) for file in chance.choices(files, [f.key_frames for f in files], k=count)]


def random_task(video: IndexedVideo, chance: Random) -> Task:
    """It starts on a key-frame, so it can be solved however sparse they are. A short video is taken whole."""
    length = chance.uniform(SHORTEST, LONGEST)
    starts = video.times[video.times <= max(video.duration - length, video.times[0])]
    start = float(starts[chance.randrange(len(starts))])
    return Task(video.path, start, min(start + length, video.duration))
