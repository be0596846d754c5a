"""The player, on clips that follow one another as they will in an export."""

from collections.abc import Sequence

from shotfind.engine import Mark
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.state.playing.cutting import Cutting
from shotfind.tui.state.playing.playback import Playback
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.lines import Ui


class Playlist(Player):
    keyset = "playlist"

    def __init__(self, ui: Ui, session: Session, clips: Sequence[Mark], first: int = 0) -> None:
        clip = clips[first]
        super().__init__(ui, session, clip.video, clip.start, clip.end, clip)
        self._clips, self.index = list(clips), first
        self._next: Playback | None = None  # it has sought its first frame by the time it is due

    @property
    def heading(self) -> str:
        return f"clip {self.index + 1} of {len(self._clips)} · {self.video.name}"

    def on_mount(self) -> None:
        self._prepare_next()

    def on_unmount(self) -> None:
        if self._next:
            self._next.close()

    def _prepare_next(self) -> None:
        self._next = None
        for clip in self._clips[self.index + 1 : self.index + 2]:
            self._next = self.new_playback(clip.video, clip.start, clip.end)
            self._next.prepare(clip.start)

    def ended(self) -> None:
        self.action_other_clip(1, self.playback.speed)

    def action_pause(self) -> None:
        """After the last clip, all play again."""
        if self.index and self.index == len(self._clips) - 1 and self.playback.at_end and not self.playing:
            self.action_other_clip(-self.index)
        else:
            super().action_pause()

    def action_other_clip(self, by: int, speed: float = 1) -> None:
        if not 0 <= self.index + by < len(self._clips):
            return
        self._clips[self.index] = self.cutting.in_basket or self._clips[self.index]  # it may have been trimmed
        self.playback.close()
        self.cutting.close()
        self.index += by
        clip = self._clips[self.index]
        if self._next and by != 1:
            self._next.close()
        self.playback = self._next if self._next and by == 1 else self.new_playback(clip.video, clip.start, clip.end)
        self.video, self.start, self.end = clip.video, clip.start, clip.end
        self.cutting = Cutting(self.session.archive, self.session.basket, clip.video, clip, follows=False)
        self.playback.play(speed, clip.start, clip.end)
        self.open_video()
        self._prepare_next()
