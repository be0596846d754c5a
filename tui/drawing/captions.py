"""What the user has said about hits, and how that shows on their tiles."""

from dataclasses import dataclass, field

from shotfind.engine import Frame, Hit
from shotfind.tui.printable import clock, printable
from shotfind.tui.state.marks import MarkedScenes
from shotfind.tui.widgets.tile import Caption


@dataclass(frozen=True)
class Notes:
    basket: MarkedScenes = field(default_factory=MarkedScenes)
    seen: MarkedScenes = field(default_factory=MarkedScenes)
    closer: tuple[Frame, ...] = ()
    further: tuple[Frame, ...] = ()

    def states(self, hit: Hit) -> list[tuple[str, str]]:
        """A badge and a word for each that applies."""
        frames = {Frame(hit.video, time) for time in hit.steps}
        states = (
            ("●", "in the basket", self.basket.at(hit.video, hit.time)),
            ("▲", "closer", frames.intersection(self.closer)),
            ("▼", "further", frames.intersection(self.further)),
            ("✓", "seen", self.seen.at(hit.video, hit.time)),
            ("⊘", "offline", hit.offline),
        )
        return [(badge, word) for badge, word, applies in states if applies]

    def caption(self, hit: Hit, more: int = 0) -> Caption:
        badges = "".join(badge for badge, _ in self.states(hit)) + (f"+{more}" if more else "")
        return Caption(printable(hit.video.stem), "›".join(map(clock, hit.steps)), badges)
