"""Plays a video in the terminal. A frame is chosen only after the last has been sent, so no queue builds up."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic, sleep

from shotfind.engine import FRAME_TOLERANCE, Hit
from shotfind.tui.printable import exact_clock
from shotfind.tui.screens.clips.mpv import play_in_mpv
from shotfind.tui.screens.page import Page
from shotfind.tui.state.frames import FrameReader, Still
from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.session import Session
from shotfind.tui.state.words.transcript import Transcript
from shotfind.tui.widgets.drawing.renderer import CELL_BYTES, TILES
from shotfind.tui.widgets.large_picture import LargePicture
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.seek_bar import SeekBar
from shotfind.tui.widgets.words.captions import Captions

_LONGEST_WAIT = 0.05  # seconds; a key that comes meanwhile waits for the thread
_EARLY = 0.1  # seconds; the frame on show when a line begins may be this much older
_SHORTEST_FRAME = 1 / 30  # seconds


class Player(Page[None]):
    """With an `end`, it keeps to that clip. A `secret` one shows neither its name nor its position."""

    keyset = "player"

    def __init__(
        self, ui: Ui, session: Session, video: Path, start: float, end: float | None = None, secret: bool = False
    ) -> None:
        self.picture, self._seek_bar = LargePicture(ui.renderer.painter), SeekBar(ui)
        self.captions, self._transcript = Captions(ui), Transcript(video, ())
        self.captions.display = False  # until the video is known to have lines
        super().__init__(ui, self.picture, *[] if secret else [self.captions, self._seek_bar])
        self._archive, self._video, self._start, self._secret = session.archive, video, start, secret
        self._first = 0.0 if end is None else start
        self._end = math.inf if end is None else max(start, end - 2 * FRAME_TOLERANCE)
        self._duration = math.inf  # until the video is open
        open_video = partial(session.archive.unchanged_video, video, start, start if end is None else end)
        self._reader = FrameReader(open_video, ui.renderer.longest_side(self.app.size.width))
        self._thread = JobThread(session.loop, "player")
        self.playing, self._at_end, self.time = True, False, start
        self._frames_on = 0  # steps from `time` that are yet to be shown
        self._zero = 0.0  # the clock's reading at the video's time 0

    @property
    def _last(self) -> float:
        return min(self._end, self._duration)

    def on_mount(self) -> None:
        def read() -> Transcript:
            return Transcript(self._video, self._archive.video(self._video).lines())

        def show(transcript: Transcript) -> None:
            self._transcript, self.captions.display = transcript, any(one.kind != "titled" for one in transcript.lines)
            self.present()

        self._archive.quick_jobs.submit(self, read, show, failed=lambda _: None)
        self.action_restart()

    def on_unmount(self) -> None:
        self._archive.quick_jobs.cancel(self)
        self._thread.submit("frame", self._reader.close)
        self._thread.close(finish=True)

    def on_screen_suspend(self) -> None:
        self.playing = False
        self._thread.cancel("frame")
        self.present()

    def present(self) -> None:
        zero, length = (self._first, self._last - self._first) if self._secret else (0, self._duration)
        name = "Remember this, then find it" if self._secret else self._video.name
        source = "offline: thumbnails only · " if self._reader.from_thumbnails and self.picture.key is not None else ""
        state = f"{source}{exact_clock(self.time - zero)} of {exact_clock(length)}" if length < math.inf else ""
        self.banner.show("Playing" if self.playing else "Paused ", name, state)
        if not self._secret:
            self.captions.show(self._transcript.at(self.time + _EARLY))
            self._seek_bar.show(Hit(self._video, self.time, self._first, self._last, 0, (self.time,)), ())

    def _cue(self, time: float, frames_on: int = 0) -> None:
        self.time, self._frames_on = min(max(time, self._first), self._last), frames_on
        self._fetch(partial(self._cued, self.time, frames_on))
        self.present()

    def _fetch(self, choose: Callable[[], Still]) -> None:
        def paint() -> Still:
            self._duration = self._reader.video.duration
            still = choose()
            self.picture.paint_ahead(still.picture)
            return still

        self._thread.submit("frame", paint, self._show, self._fail)

    def _fail(self, message: str) -> None:
        self.notify(message, severity="error")
        self.finish(None)

    def _cued(self, time: float, frames_on: int) -> Still:
        self.ui.renderer.wait_for_room(self._frame_bytes)
        still = self._reader.at(time, frames_on)
        if still.until <= self._first + FRAME_TOLERANCE or still.time > self._last + FRAME_TOLERANCE:
            still = self._reader.at(self._first if frames_on < 0 else self._last)
        self._zero = monotonic() - (still.time if frames_on else time)
        return still

    def _due(self, shown: Still) -> Still:
        """Waits for room on the link, and gives the frame that is due by then. Those in between are dropped."""
        next_frame = self._zero + max(shown.until, shown.time + _SHORTEST_FRAME)
        sleep(min(max(next_frame - monotonic(), 0), _LONGEST_WAIT))
        self.ui.renderer.wait_for_room(self._frame_bytes)
        now = min(monotonic() - self._zero, self._last)
        return self._reader.at(now) if self._reader.is_near(now) else self._cued(now, 0)

    @property
    def _frame_bytes(self) -> int:
        return self.app.size.area * CELL_BYTES

    def _show(self, still: Still) -> None:
        self.time, self._frames_on = max(still.time, self._first), 0
        if still.time != self.picture.key:
            self.picture.show(still.time, still.picture)
            count = partial(self.ui.renderer.pacer.count, self._frame_bytes)
            self.ui.renderer.submit(self, count, lambda _: None, TILES)
        self._at_end = still.until > self._last
        if self.playing and self._at_end and monotonic() - self._zero >= self._last:
            self.playing = False
            if self._secret:
                self.finish(None)
        self.present()
        self.call_after_refresh(self._play_on, still)

    def _play_on(self, shown: Still) -> None:
        if self.playing and self._thread.idle:
            self._fetch(partial(self._due, shown))

    def action_pause(self) -> None:
        self.playing = not self.playing
        self._cue(self._start if self.playing and self._at_end else self.time, self._frames_on)

    def action_restart(self) -> None:
        self.playing = True
        self._cue(self._start)

    def action_seek(self, time: float) -> None:
        self._cue(time)

    def action_skip(self, seconds: float) -> None:
        self._cue(self.time + seconds)

    def action_step(self, frames: int) -> None:
        self.playing = False
        self._cue(self.time, self._frames_on + frames)

    def action_mpv(self) -> None:
        if self._secret:
            self.notify("mpv would give the answer away.")
            return
        play_in_mpv(self._archive, self._video, self.time, self.time)
        self.action_step(0)
