"""A known-item search task, by the rules of the Video Browser Showdown (thesis §7.3.1 and §8)."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from time import monotonic

from shotfind.engine import Filters, Frame, IndexedVideo, Library, ShotfindError
from shotfind.tui.printable import clock, counted, span
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.jobs import Signal
from shotfind.tui.state.search import Search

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


def random_videos(library: Library, limits: Filters, random: Random, count: int) -> list[IndexedVideo]:
    """Every key-frame under the limiting paths has the same chance that its video is drawn."""
    files = [file for file in library.files() if file.key_frames]
    if limits.inside:
        files = [file for file in files if any(map(file.video.is_relative_to, limits.inside))]
    if not files:
        raise ShotfindError("there are no indexed videos here yet: add some first")
    return [library.video(file.video) for file in random.choices(files, [f.key_frames for f in files], k=count)]


def random_task(video: IndexedVideo, random: Random) -> Task:
    """It starts on a key-frame, so it can be solved however sparse they are. A short video is taken whole."""
    length = random.uniform(SHORTEST, LONGEST)
    starts = video.times[video.times <= max(video.duration - length, video.times[0])]
    start = float(starts[random.randrange(len(starts))])
    return Task(video.path, start, min(start + length, video.duration))


class Practice:
    """See a random segment, and find it against the clock."""

    def __init__(self, archive: Archive, search: Search) -> None:
        self._archive, self._search = archive, search
        self._random = Random(os.environ.get("SHOTFIND_PRACTICE_SEED") or None)
        self.task: Task | None = None  # the one that is running
        self.outcome = ""  # of the last one, in words
        self.keystrokes, self._began = 0, 0.0
        self._colors = b""  # of the task's video, by which a copy of it is known
        self.changed = Signal[[]]()

    @property
    def seconds_left(self) -> float:
        return TIME_LIMIT - (monotonic() - self._began)

    def begin(self, show: Callable[[Task], object]) -> None:
        def draw() -> tuple[Task, bytes]:
            [video] = random_videos(self._archive.library, self._archive.limits, self._random, 1)
            return random_task(video, self._random), video.dominant_colors.tobytes()

        def start(drawn: tuple[Task, bytes]) -> None:
            self.task, self._colors = drawn
            self.outcome, self.keystrokes, self._began = "", 0, monotonic()
            self.changed.emit()
            self._search.clear()
            show(self.task)

        self._archive.quick_jobs.submit("practice", draw, start)

    def tick(self) -> None:
        if self.task and self.seconds_left <= 0:
            self.end()
        elif self.task:
            self.changed.emit()

    def submit(self, frame: Frame) -> None:
        def judge(video: IndexedVideo) -> None:
            if self.task is None:
                return
            is_copy = video.dominant_colors.tobytes() == self._colors
            path = self.task.video if is_copy else frame.video
            self.task = self.task.submit(path, frame.time, monotonic() - self._began)
            if self.task.solved_after is None:
                self.tick()
            else:
                self.end()

        self._archive.with_video(frame.video, judge)

    def end(self) -> None:
        """Score the task, and show an unsolved one's answer. With no task, put the score away."""
        task, self.task = self.task, None
        keystrokes = counted(self.keystrokes, "keystroke")
        if task is None:
            self.outcome = ""
        elif task.solved_after is None:
            self.outcome = f"0 points · {keystrokes} · it was {span(task.start, task.end)} of {task.video.name}"
            self._search.go_to(Frame(task.video, task.start))
        else:
            submissions = counted(task.submissions, "submission")
            self.outcome = f"{task.points:.0f} points · {clock(task.solved_after)} · {submissions} · {keystrokes}"
        self.changed.emit()
