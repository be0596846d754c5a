"""Plays a video in the terminal: the base of the player, and the screen on which practice shows its segment."""

import math
from functools import partial
from pathlib import Path

from textual.widget import Widget

from shotfind.tui.printable import exact_clock
from shotfind.tui.screens.page import Page
from shotfind.tui.state.playing.frames import FrameReader, Still
from shotfind.tui.state.playing.playback import Playback
from shotfind.tui.state.practice import Task
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.drawing.renderer import CELL_BYTES, TILES
from shotfind.tui.widgets.large_picture import LargePicture
from shotfind.tui.widgets.lines import Ui


class Viewer(Page[float]):
    keyset = "viewer"

    def __init__(self, ui: Ui, session: Session, video: Path, start: float, end: float, *below: Widget) -> None:
        """It plays from `start`, and stops at `end`."""
        self.picture = LargePicture(ui.renderer.painter)
        super().__init__(ui, self.picture, *below)
        self.session, self.video, self.start, self.end = session, video, start, end
        self.playback = self.new_playback(video, start, end)

    def new_playback(self, video: Path, start: float, end: float) -> Playback:
        renderer = self.ui.renderer
        open_video = partial(self.session.archive.unchanged_video, video, start, end if end < math.inf else start)
        reader = FrameReader(open_video, renderer.longest_side(self.app.size.width))
        playback = Playback(self.session.loop, reader, self._wait_for_room, self.picture.paint_ahead)
        playback.shown.connect(self._show)
        playback.ended.connect(self.ended)
        playback.failed.connect(self._fail)
        return playback

    @property
    def playing(self) -> bool:
        return self.playback.playing

    @property
    def time(self) -> float:
        return self.playback.time

    def on_mount(self) -> None:
        self.action_restart()

    def on_unmount(self) -> None:
        self.playback.close()

    def on_screen_suspend(self) -> None:
        self.playback.playing = False
        self.present()

    def ended(self) -> None:
        """Playing has come to its end."""

    def show_banner(self, name: str, time: float, length: float) -> None:
        playback = self.playback
        speed = f" {playback.speed:g}×".replace("-", "backwards ") if playback.speed != 1 else ""
        is_offline = playback.reader.from_thumbnails and self.picture.key is not None
        clocks = f"{exact_clock(time)} of {exact_clock(length)}" if length < math.inf else ""
        state = "offline: thumbnails only · " * is_offline + clocks
        self.banner.show(f"Playing{speed}" if playback.playing else "Paused ", name, state)
        self.hints.reword(pause="pause" if playback.playing else "play")

    def _wait_for_room(self) -> None:
        self.ui.renderer.wait_for_room(self._frame_bytes)

    @property
    def _frame_bytes(self) -> int:
        return self.app.size.area * CELL_BYTES

    def _show(self, still: Still) -> None:
        if still.picture is not self.picture.picture:
            self.picture.show(still.time, still.picture)
            count = partial(self.ui.renderer.pacer.count, self._frame_bytes)
            self.ui.renderer.submit(self, count, lambda _: None, TILES)
        self.present()
        self.call_after_refresh(self.playback.play_on, still)

    def _fail(self, message: str) -> None:
        self.notify(message, severity="error")
        self.finish(None)

    def action_pause(self) -> None:
        if self.playing:
            self.action_step(0)
        elif self.playback.at_end and self.playback.stop == self.end:
            self.action_restart()
        else:
            self._play(1)

    def action_restart(self) -> None:
        self._play(1, self.start)

    def action_shuttle(self, direction: int) -> None:
        """As J and L do in an editor: play that way, and faster with each press."""
        speed = self.playback.speed
        self._play(2 * speed if self.playing and speed * direction > 0 else direction)

    def action_speed(self, factor: float) -> None:
        self._play(factor * (self.playback.speed if self.playing else 1))

    def _play(self, speed: float, start: float | None = None) -> None:
        goes_past_end = start is None and self.playback.at_end
        self.playback.play(speed, start, math.inf if goes_past_end else self.end)
        self.present()

    def action_seek(self, time: float) -> None:
        self.playback.seek(time)
        self.present()

    def action_skip(self, seconds: float) -> None:
        self.action_seek(self.time + seconds)

    def action_step(self, frames: int) -> None:
        self.playback.step(frames)
        self.present()


class SecretViewer(Viewer):
    """It keeps to the segment, and shows neither its name nor its position."""

    def __init__(self, ui: Ui, session: Session, task: Task) -> None:
        super().__init__(ui, session, task.video, task.start, task.end)
        self.playback.limits = task.start, task.end

    def present(self) -> None:
        self.show_banner("Remember this, then find it", self.time - self.start, self.playback.last - self.start)

    def ended(self) -> None:
        self.finish(None)
