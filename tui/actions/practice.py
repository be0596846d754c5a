"""Practice: see a random segment, and find it against the clock."""

import os
from functools import cached_property
from random import Random
from time import monotonic

import numpy as np
from textual.timer import Timer

from shotfind.engine import Frame, IndexedVideo, Query
from shotfind.tui.actions.tools import ToolActions
from shotfind.tui.printable import clock, counted, printable
from shotfind.tui.screens.player import Player
from shotfind.tui.state.practice import TIME_LIMIT, Task, random_task, random_videos


class PracticeActions(ToolActions):
    practice: Task | None = None  # the task that is running
    _countdown: Timer

    @cached_property
    def _chance(self) -> Random:
        return Random(os.environ.get("SHOTFIND_PRACTICE_SEED") or None)

    def action_practice(self) -> None:
        def draw() -> tuple[IndexedVideo, Task]:
            [video] = random_videos(self.app.library, self.app.limits, self._chance, 1)
            return video, random_task(video, self._chance)

        if self.practice:
            self._play_segment(self.practice)
        else:
            self.app.engine.submit("practice", draw, lambda drawn: self._begin(*drawn))

    def _begin(self, video: IndexedVideo, task: Task) -> None:
        self.practice, self._sought = task, video
        self._began, self._keystrokes_before = monotonic(), self.app.keystrokes
        self._countdown = self.set_interval(1, self._count_down)
        self._count_down()
        self.edit(self.draft.with_query(Query(filters=self.app.limits)))
        self.set_focus(self.header.box)
        self._play_segment(task)

    def _play_segment(self, task: Task) -> None:
        self.app.push_screen(Player(self._sought, task.start, task.end, secret=True))

    def _show_state(self, countdown: str = "", score: str = "") -> None:
        """In lines that are there anyway, so that the hits keep their places."""
        self.header.status.countdown, self.header.notices.score = countdown, printable(score)
        self.hints.practising = bool(countdown)
        for line in (self.header.status, self.header.notices, self.hints):
            line.redraw()

    def _count_down(self) -> None:
        left = TIME_LIMIT - (monotonic() - self._began)
        if self.practice and left <= 0:
            self._end(self.practice)
        elif self.practice:
            wrong = f" · {self.practice.submissions} wrong" if self.practice.submissions else ""
            self._show_state(countdown=f"practice {clock(round(left))} left{wrong}")

    def action_submit(self) -> None:
        if self.practice is None:
            self.notify(f"Submissions belong to practice: start it with {self.app.keymap.first('practice')}.")
        elif hit := self.hit:
            colors = self.app.easel.thumbnails.video(hit.video).dominant_colors
            video = self.practice.video if np.array_equal(colors, self._sought.dominant_colors) else hit.video  # a copy
            self.practice = self.practice.submit(video, hit.time, monotonic() - self._began)
            if self.practice.solved_after is None:
                self._count_down()
            else:
                self._end(self.practice)

    def action_give_up(self) -> None:
        if self.practice:
            self._end(self.practice)
        else:
            self._show_state()

    def _end(self, task: Task) -> None:
        self.practice = None
        self._countdown.stop()
        keystrokes = counted(self.app.keystrokes - self._keystrokes_before, "keystroke")
        if task.solved_after is None:
            outcome = f"{keystrokes} · it was {clock(task.start)}–{clock(task.end)} of {task.video.name}"
            self.go_to(Frame(task.video, task.start))
        else:
            outcome = f"{clock(task.solved_after)} · {counted(task.submissions, 'submission')} · {keystrokes}"
        self._show_state(score=f"{task.points:.0f} points · {outcome}")
