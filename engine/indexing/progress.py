"""Turns the counts of a run into progress reports."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from shotfind.engine.indexing.options import Progress, Stage

_BYTES_A_KEY_FRAME = 13_400
_REPORT_SECONDS = 0.2


@dataclass
class ProgressMeter:
    on_progress: Callable[[Progress], None]
    stage: Stage = "scan"
    files_total: int = 0
    files_done: int = 0
    bytes_total: int = 0  # of the files to decode
    bytes_done: float = 0
    rows_before: int = 0
    rows_added: int = 0
    pictures_added: int = 0
    pictures_waiting: int = 0
    pictures_done: int = 0
    picture_seconds: float = 0  # the model's pace, guessed until it has been measured
    # For the stages that run only if asked for: the guessed seconds for one of footage, and the footage to do.
    extra_pace: dict[Stage, float] = field(default_factory=dict)
    _extra_footage: dict[Stage, float] = field(default_factory=dict)
    _footage: dict[Stage, float] = field(default_factory=dict)  # seconds of it that each stage has done
    _spent: dict[Stage, float] = field(default_factory=dict)
    _ticked: float = field(default_factory=time.monotonic)
    _embedded: tuple[str, int, float] = ("", 0, 0)  # the latest stage, video and seconds
    _awaited: str = ""
    _reported: float = 0
    _fraction: float = 0

    def enter(self, stage: Stage, message: str = "") -> None:
        self._tick()
        self.stage = stage
        self._report(message)

    def wait_for(self, who: str) -> None:
        if self.stage != "waiting" or who != self._awaited:
            self._awaited = who
            self.enter("waiting", f"waiting for {who}")

    def expect(self, sizes: Sequence[int], rows: int) -> None:
        """Files of these sizes are left to read, and the library has so many rows now."""
        self.files_total, self.bytes_total = self.files_done + len(sizes), int(self.bytes_done) + sum(sizes)
        self.rows_before = rows - self.rows_added

    def expect_footage(self, stage: Stage, seconds_left: float) -> None:
        self._extra_footage[stage] = self.footage(stage) + seconds_left

    def advance(self, stage: Stage, footage_seconds: float = 0, message: str = "") -> None:
        self._footage[stage] = self._footage.get(stage, 0) + footage_seconds
        self._tick()
        if self._ticked - self._reported > _REPORT_SECONDS:
            self._report(message)

    def warn(self, warning: str) -> None:
        self._report("", warning)

    def pass_over(self, size: int) -> None:
        """A file of that size is done with, and was not decoded."""
        self.files_done += 1
        self.bytes_total = max(self.bytes_total - size, int(self.bytes_done))
        self.advance("decode")

    def spooled(self, rows: int, pictures: int) -> None:
        self.rows_added += rows
        self.pictures_added += pictures
        self.pictures_waiting += pictures

    def embedded(self, pictures: int, video: int, seconds: float) -> None:
        """So many more pictures are done, and of that video so many seconds in all."""
        self.pictures_done += pictures
        self.pictures_waiting -= pictures
        before = self._embedded[2] if self._embedded[:2] == (self.stage, video) else 0
        self._embedded = self.stage, video, seconds
        self.advance(self.stage, seconds - before)

    def footage(self, stage: Stage) -> float:
        return self._footage.get(stage, 0)

    def downloading(self, done: int, total: int) -> None:
        message = f"downloading the model: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
        if self.stage == "download":
            self.advance("download", message=message)
        else:
            self.enter("download", message)

    @property
    def _model_seconds(self) -> float:
        return self._spent.get("model", 0) + self._spent.get("refine", 0)

    def _tick(self) -> None:
        now = time.monotonic()
        self._spent[self.stage] = self._spent.get(self.stage, 0) + now - self._ticked
        self._ticked = now

    def _report(self, message: str, warning: str = "") -> None:
        self._reported = self._ticked
        to_come = self.bytes_total / self.bytes_done - 1 if self.bytes_done else 0  # bytes left for each that is done
        left = self._seconds_left(to_come)
        if self.stage == "done":
            self._fraction = 1
        elif left:
            spent = self._model_seconds + sum(self._spent.get(stage, 0) for stage in ("decode", *self.extra_pace))
            self._fraction = max(self._fraction, spent / (spent + left))
        speed = self.footage(self.stage) / max(self._spent.get(self.stage, 0), 1e-3)
        size = round(_BYTES_A_KEY_FRAME * (self.rows_before + self.rows_added * (1 + to_come)))
        files = self.files_done, self.files_total
        self.on_progress(Progress(self.stage, *files, self._fraction, speed, left, size, message, warning))

    def _seconds_left(self, to_come: float) -> float | None:
        if self.stage in self.extra_pace:
            return self._extra_seconds_left(self.footage("decode"))
        if self.stage not in ("decode", "model", "refine") or (self.bytes_total and not self.bytes_done):
            return None
        pace = self._model_seconds / self.pictures_done if self.pictures_done else self.picture_seconds
        pictures = self.pictures_waiting + self.pictures_added * to_come
        extra = self._extra_seconds_left(self.footage("decode") * (1 + to_come))
        return max(0, self._spent.get("decode", 0) * to_come + pictures * pace) + extra

    def _extra_seconds_left(self, new_footage: float) -> float:
        """A stage's footage is counted anew when it begins. Until then, all that is decoded adds to it."""
        left = 0.0
        for stage, guess in self.extra_pace.items():
            done, has_begun = self.footage(stage), stage in self._spent or stage == self.stage
            footage = self._extra_footage[stage] + (0 if has_begun else new_footage)
            left += max(footage - done, 0) * (self._spent[stage] / done if done else guess)
        return left
