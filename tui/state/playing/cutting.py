"""The clip that the player shows: its in and out points, and whether the basket has it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from shotfind.engine import FRAME_TOLERANCE, Mark
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.basket.current import CurrentBasket
from shotfind.tui.state.jobs import Signal
from shotfind.tui.state.marks import is_same
from shotfind.tui.state.playing.cuts import scene_at
from shotfind.tui.state.playing.frames import FrameReader
from shotfind.tui.state.playing.playback import Position

T = TypeVar("T")


class Cutting:
    """Edits pass through the thread of the marks. They keep their order there, and outlive player and app."""

    def __init__(self, archive: Archive, basket: CurrentBasket, video: Path, clip: Mark | None, follows: bool) -> None:
        """One that `follows` takes the scene that the user jumps to, unless a point has been set."""
        self._archive, self._basket, self._jobs = archive, basket, basket.jobs
        self._video, self.clip, self._follows = video, clip, follows
        self._is_set, self._waiting_edits = False, 0
        self._taken_out: list[Mark] = []  # marked again, they keep their notes and places
        self._reader = FrameReader(partial(archive.video, video), max_side=0)
        self.changed = Signal[[]]()

    @property
    def in_basket(self) -> Mark | None:
        """The clip as it was marked."""
        marks = self._basket.scenes.at(self.clip.video, self.clip.time) if self.clip else []
        return next(filter(self._is_clip, marks), None)

    def _is_clip(self, mark: Mark) -> bool:
        """A clip that has moved clear of its mark is another clip."""
        clip = self.clip
        overlaps = clip and mark.start < clip.end and clip.start < mark.end
        return bool(clip and overlaps and is_same(mark, replace(clip, video=mark.video)))  # this file may be a copy

    @property
    def is_marked(self) -> bool:
        clip, marked = self.clip, self.in_basket
        return bool(clip and marked and (clip.start, clip.end) == (marked.start, marked.end))

    def close(self) -> None:
        self._jobs.submit(None, self._reader.close)

    def follow(self, time: float) -> None:
        def take(scene: Mark) -> None:
            clip = self.clip
            is_outside = clip is None or not clip.start <= time + FRAME_TOLERANCE < clip.end
            if self._follows and not self._is_set and is_outside:
                self._take(self._marked_at(time) or scene, is_set=False)

        self._edit(partial(self._scene, time), take)

    def take_scene(self, position: Position) -> None:
        self._at(position, lambda start, end, scene: self._take(scene, is_set=False))

    def set_in(self, position: Position) -> None:
        """Past the out point it starts another clip, which ends with that scene."""

        def move(start: float, end: float, scene: Mark) -> None:
            clip = self.clip if self.clip and start + FRAME_TOLERANCE < self.clip.end else scene
            self._take(replace(clip, start=start, end=clip.end if start + FRAME_TOLERANCE < clip.end else end))

        self._at(position, move)

    def set_out(self, position: Position) -> None:
        """The frame on show is the clip's last."""

        def move(start: float, end: float, scene: Mark) -> None:
            clip = self.clip if self.clip and self.clip.start + FRAME_TOLERANCE < end else scene
            self._take(replace(clip, start=min(clip.start, start), end=end))

        self._at(position, move)

    def when_settled(self, use: Callable[[Mark], object]) -> None:
        """Gives the clip once all edits so far are made."""
        if self._waiting_edits:
            self._edit(lambda: None, lambda _: self.clip and use(self.clip))
        elif self.clip:
            use(self.clip)

    def toggle(self) -> None:
        """Put the clip in the basket, or give it its new points there. One that is there as it is comes out."""
        self.when_settled(self._toggle)

    def _toggle(self, clip: Mark) -> None:
        if self._basket.read_only:  # it goes to the reader's own basket, as a new clip
            self._basket.add(clip := replace(clip, id=0))
        elif self.is_marked and (marked := self.in_basket):
            self._basket.remove(marked)
            self._taken_out.append(marked)
        elif marked := self.in_basket or next(filter(self._is_clip, self._taken_out), None):
            self._basket.add(replace(marked, start=clip.start, end=clip.end))
        else:
            clip = Mark(clip.video, self._free_time(clip), clip.start, clip.end)
            self._basket.add(clip)
        self._take(clip, is_set=False)

    def _free_time(self, clip: Mark) -> float:
        """A frame inside it that stands for no other clip, which would take its points."""
        own = [clip.time] if clip.start <= clip.time < clip.end else []
        times = [*own, *(clip.start + (clip.end - clip.start) / parts for parts in range(2, 10))]
        marks_at = partial(self._basket.scenes.at, clip.video)
        return min(times, key=lambda time: any(mark.time == time for mark in marks_at(time)))

    def _take(self, clip: Mark, is_set: bool = True) -> None:
        self.clip, self._is_set = clip, is_set
        self.changed.emit()

    def _marked_at(self, time: float) -> Mark | None:
        time += FRAME_TOLERANCE
        return next((mark for mark in self._basket.scenes.at(self._video, time) if mark.start <= time < mark.end), None)

    def _scene(self, time: float) -> Mark:
        start, end = scene_at(self._archive.video(self._video), time)
        return Mark(self._video, (start + end) / 2, start, end)

    def _at(self, position: Position, edit: Callable[[float, float, Mark], object]) -> None:
        """`edit` gets when that frame starts and ends, and its scene. Keys can be ahead of the frame on show."""

        def read() -> tuple[float, float, Mark]:
            start, end, _ = position.still or self._reader.at(position.time, position.frames_on)
            return max(start, 0), min(end, self._archive.video(self._video).duration), self._scene(start)

        self._edit(read, lambda found: edit(*found))

    def _edit(self, read: Callable[[], T], use: Callable[[T], object]) -> None:
        def done(found: T) -> None:
            self._waiting_edits -= 1
            use(found)

        self._waiting_edits += 1  # it stays up if reading fails, which only sends later edits the long way round
        self._jobs.submit(None, read, done, outlives_app=True)
