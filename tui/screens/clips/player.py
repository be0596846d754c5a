"""The player, in which a clip is cut as in an editor's source monitor."""

import math
from functools import partial
from pathlib import Path

from shotfind.engine import FRAME_TOLERANCE, IndexedVideo, Mark
from shotfind.tui.screens.clips.mpv import play_in_mpv
from shotfind.tui.screens.clips.viewer import Viewer
from shotfind.tui.screens.prompt import Prompt
from shotfind.tui.state.playing.cuts import next_cut, previous_cut
from shotfind.tui.state.playing.cutting import Cutting
from shotfind.tui.state.playing.typed_time import EXAMPLES, typed_time
from shotfind.tui.state.session import Session
from shotfind.tui.state.words.transcript import Transcript
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.seek_bar import ClipBar, Pointers, SeekBar
from shotfind.tui.widgets.words.captions import Captions

_EARLY = 0.1  # seconds; the frame on show when a line begins may be this much older
_JUST_PASSED = 0.7  # seconds; while it plays, going back skips a cut as near as this, or none could be passed
_OVERRUN = 2.0  # seconds; who leaves this soon after the clip has played out meant to stay on it


class Player(Viewer):
    """Its answer is the time at which it was left."""

    keyset = "player"

    def __init__(
        self, ui: Ui, session: Session, video: Path, start: float, end: float = math.inf, clip: Mark | None = None
    ) -> None:
        """The `clip` to begin with is by default from `start` to `end`, or without an end, the scene there."""
        self.captions, self._seek_bar, self._clip_bar = Captions(ui), SeekBar(ui), ClipBar(ui)
        self.captions.display = False  # until the video is known to have lines
        super().__init__(ui, session, video, start, end, self.captions, self._seek_bar, self._clip_bar)
        self._transcript = Transcript(video, ())
        if clip is None and end < math.inf:
            marked = (mark for mark in session.basket.scenes.at(video, start) if (mark.start, mark.end) == (start, end))
            clip = next(marked, Mark(video, start, start, end))
        self.cutting = Cutting(session.archive, session.basket, video, clip, follows=end == math.inf)

    @property
    def heading(self) -> str:
        return self.video.name

    def on_mount(self) -> None:
        self.follow(self.session.basket.changed, self.present)
        self.open_video()

    def open_video(self) -> None:
        archive, video = self.session.archive, self.video

        def show(transcript: Transcript) -> None:
            self._transcript, self.captions.display = transcript, any(one.kind != "titled" for one in transcript.lines)
            self.present()

        self._transcript = Transcript(video, ())
        archive.quick_jobs.submit(self, lambda: Transcript(video, archive.video(video).lines()), show, lambda _: None)
        self.follow(self.cutting.changed, self._show_clip)
        if self.cutting.clip is None:
            self.cutting.follow(self.start)

    def on_unmount(self) -> None:
        self.session.archive.quick_jobs.cancel(self)
        self.cutting.close()

    def _show_clip(self) -> None:
        if self.end < math.inf and (clip := self.cutting.clip):
            self.start, self.end = clip.start, clip.end
            self.playback.stop = clip.end
        self.present()

    def present(self) -> None:
        cutting, clip = self.cutting, self.cutting.clip
        self.show_banner(self.heading, self.time, self.playback.duration)
        self.captions.show(self._transcript.at(self.time + _EARLY))
        marked = self.session.basket.scenes.spans(self.video)
        stretch = (clip.start, clip.end) if clip else None
        self._seek_bar.show(self.video, Pointers(self.time, clip=stretch, marked=marked))
        to_do = f"{self.ui.keymap.first('mark_clip')} {'keeps the new points' if cutting.in_basket else 'marks it'}"
        self._clip_bar.show(stretch, self.time, "● in the basket" if cutting.is_marked else to_do)

    def action_close(self) -> None:
        clip = self.cutting.clip
        has_overrun = self.playing and clip and 0 <= self.time + FRAME_TOLERANCE - clip.end < _OVERRUN
        self.finish(clip.time if clip and has_overrun else self.time)

    def action_seek(self, time: float) -> None:
        super().action_seek(time)
        self.cutting.follow(self.time)

    def action_cut(self, direction: int) -> None:
        def jump(video: IndexedVideo) -> None:
            time = self.time + 3 * FRAME_TOLERANCE * self.playback.position.frames_on  # steps that are not yet shown
            back = _JUST_PASSED * self.playback.speed if self.playing and self.playback.speed > 0 else 0
            self.action_seek(next_cut(video, time) if direction > 0 else previous_cut(video, time - back))

        self.session.archive.with_video(self.video, jump)

    async def action_go_to_time(self) -> None:
        def go(text: str) -> None:
            with_video = self.session.archive.with_video
            with_video(self.video, lambda video: self.action_seek(typed_time(text, self.time, video.duration)))

        self.action_step(0)
        await self.app.push_screen(Prompt(self.ui, "Go to", go, f"A time such as {EXAMPLES}."))

    def action_set_in(self) -> None:
        self.cutting.set_in(self.playback.position)

    def action_set_out(self) -> None:
        self.cutting.set_out(self.playback.position)

    def action_take_scene(self) -> None:
        self.cutting.take_scene(self.playback.position)

    def action_mark_clip(self) -> None:
        self.cutting.toggle()

    def action_go_to_point(self, out: bool) -> None:
        self.cutting.when_settled(partial(self._go_to_point, out))

    def _go_to_point(self, out: bool, clip: Mark) -> None:
        self.playback.step(0)
        self.playback.seek(max(clip.end - 2 * FRAME_TOLERANCE, clip.start) if out else clip.start)

    def action_play_clip(self) -> None:
        self.cutting.when_settled(lambda clip: self.playback.play(1, clip.start, clip.end))

    def action_mpv(self) -> None:
        play_in_mpv(self.session.archive, self.video, self.time, self.time)
        self.action_step(0)
