"""Turns the counts of a run into progress reports."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from shotfind.engine.indexing.options import Progress, Stage

_BYTES_A_KEY_FRAME = 11_500
_REPORT_SECONDS = 0.2
_PICTURE_STAGES: tuple[Stage, ...] = "decode", "model", "refine"
_LEAST_SECONDS = 10  # of work that a pace is measured on
# A few small files say little about the rest, so decoding is measured on this share of the bytes, or for this long.
_FAIR_SHARE, _FAIR_SECONDS = 0.02, 120


@dataclass
class _Pace:
    """Measured from the first result on. That one has also waited for imports, compiling and a model to load."""

    seconds: float = 0
    amount: float = 0
    _first: tuple[float, float] | None = None

    def note(self, spent: float, done: float) -> None:
        """Both are totals."""
        if done:
            self._first = self._first or (spent, done)
            self.seconds, self.amount = spent - self._first[0], done - self._first[1]

    @property
    def seconds_each(self) -> float | None:
        return self.seconds / self.amount if self.amount and self.seconds >= _LEAST_SECONDS else None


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
    pictures_in_pass: int = 0  # those of them that the model's present pass has yet to see
    pictures_without_zones: int = 0  # format 1's, which the model's last pass will see
    picture_seconds: float | None = None  # a guess at the model's pace, until it has been measured
    upgrading: bool = False
    # For the stages that run only if asked for: the guessed seconds for one of footage, and the footage to do.
    extra_pace: dict[Stage, float] = field(default_factory=dict)
    _extra_footage: dict[Stage, float] = field(default_factory=dict)
    _footage: dict[Stage, float] = field(default_factory=dict)  # seconds of it that each stage has done
    _spent: dict[Stage, float] = field(default_factory=dict)
    _pictures_done: Counter[Stage] = field(default_factory=Counter)
    _decoding: _Pace = field(default_factory=_Pace)
    _model: _Pace = field(default_factory=_Pace)
    _ticked: float = field(default_factory=lambda: time.monotonic())
    _embedded: tuple[str, int, float] = ("", 0, 0)  # the latest stage, video and seconds
    _awaited: str = ""
    _reported: float = 0
    _fraction: float = 0
    _counted: float = 0  # the seconds of work that `_fraction` stands for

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
        self._decoding.note(self._spent.get("decode", 0), self.bytes_done)
        self._model.note(self._model_seconds, self._pictures_done.total())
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
        self._pictures_done[self.stage] += pictures
        self.pictures_in_pass -= pictures
        self.pictures_waiting -= pictures
        before = self._embedded[2] if self._embedded[:2] == (self.stage, video) else 0
        self._embedded = self.stage, video, seconds
        self.advance(self.stage, seconds - before)

    def footage(self, stage: Stage) -> float:
        return self._footage.get(stage, 0)

    def downloading(self, done: int, total: int) -> None:
        message = f"downloading model {done / 1e6:,.0f}/{total / 1e6:,.0f} MB"
        if self.stage == "download":
            self.advance("download", message=message)
        else:
            self.enter("download", message)

    @property
    def _model_seconds(self) -> float:
        return self._spent.get("model", 0) + self._spent.get("refine", 0)

    def _tick(self) -> None:
        now = time.monotonic()
        self._spent[self.stage] = self._spent.get(self.stage, 0) + (now - self._ticked)
        self._ticked = now

    def _report(self, message: str, warning: str = "") -> None:
        self._reported = self._ticked
        to_come = self.bytes_total / self.bytes_done - 1 if self.bytes_done else 0  # bytes left for each that is done
        left = self._seconds_left(to_come)
        if self.stage == "done":
            self._fraction = 1
        elif left:
            self._move_fraction(left)
        if self.stage == "decode" and self.bytes_total and not (self.bytes_done or self.rows_before):
            message = "starting (a first run compiles)"
        progress = Progress(
            self.stage,
            self.files_done,
            self.files_total,
            self._fraction,
            speed=self.footage(self.stage) / max(self._spent.get(self.stage, 0), 1e-3),
            seconds_left=left,
            expected_bytes=round(_BYTES_A_KEY_FRAME * (self.rows_before + self.rows_added * (1 + to_come))),
            message=message,
            warning=warning,
            stage_fraction=self._stage_fraction(to_come),
            upgrading=self.upgrading and self.stage in _PICTURE_STAGES,
        )
        self.on_progress(progress)

    def _move_fraction(self, left: float) -> None:
        """The latest work takes its share of what remained. So after too low a guess it slows, and does not stand."""
        spent = sum(self._spent.get(stage, 0) for stage in (*_PICTURE_STAGES, *self.extra_pace))
        latest, self._counted = spent - self._counted, spent
        self._fraction += (1 - self._fraction) * latest / (latest + left)

    def _stage_fraction(self, to_come: float) -> float | None:
        if self.stage == "decode":
            done, total = self.bytes_done, float(self.bytes_total)
        elif self.stage in self.extra_pace:
            done, total = self.footage(self.stage), self._extra_footage[self.stage]
        else:
            done = self._pictures_done[self.stage]
            total = done + self.pictures_in_pass + self.pictures_added * to_come
        return done / max(done, total) if done else None

    def _seconds_left(self, to_come: float) -> float | None:
        if self.stage in self.extra_pace:
            return self._extra_seconds_left(self.footage("decode"))
        if self.stage not in _PICTURE_STAGES:
            return None
        pictures = max(self.pictures_waiting, 0) + self.pictures_without_zones + self.pictures_added * to_come
        decoding, picture_seconds = self._decoding_seconds_left(), self._model.seconds_each or self.picture_seconds
        if decoding is None or picture_seconds is None:
            return None
        return decoding + pictures * picture_seconds + self._extra_seconds_left(self.footage("decode") * (1 + to_come))

    def _decoding_seconds_left(self) -> float | None:
        pace, bytes_left = self._decoding, self.bytes_total - self.bytes_done
        if bytes_left < 1:  # the shares of a file's spans are rounded
            return 0
        is_fair = pace.amount >= _FAIR_SHARE * self.bytes_total or pace.seconds >= _FAIR_SECONDS
        return bytes_left * pace.seconds_each if is_fair and pace.seconds_each else None

    def _extra_seconds_left(self, new_footage: float) -> float:
        """A stage's footage is counted anew when it begins. Until then, all that is decoded adds to it."""
        left = 0.0
        for stage, guess in self.extra_pace.items():
            done, has_begun = self.footage(stage), stage in self._spent or stage == self.stage
            footage = self._extra_footage[stage] + (0 if has_begun else new_footage)
            left += max(footage - done, 0) * (self._spent[stage] / done if done else guess)
        return left
