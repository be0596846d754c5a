"""The hits as the user browses them: a cursor, and how far each has been scrolled through its video."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from shotfind.engine import Hit, IndexedVideo, Listing, Poster, Query, Results, Subject, read_wording
from shotfind.tui.state.compaction import scene_bounds
from shotfind.tui.state.playing.cuts import key_frame_at
from shotfind.tui.state.query.view import Request

_LISTED: dict[type, str] = {Poster: "video", Subject: "subject"}


@dataclass
class Browsing:
    hits: Sequence[Hit] = ()
    rank: int = 0  # of the hit under the cursor
    scrolled: dict[int, Hit] = field(default_factory=dict)  # by rank
    anchor: int | None = None  # the rank at which a range starts; it ends at the cursor

    @property
    def hit(self) -> Hit | None:
        """None also for a file that has no frame to act on."""
        return self.at(self.rank) if self.entry and has_picture(self.entry) else None

    @property
    def entry(self) -> Hit | None:
        """What is listed under the cursor, however it has been scrolled."""
        return self.hits[self.rank] if self.hits else None

    @property
    def good(self) -> int:
        """How many hits come before the weak ones."""
        return bisect_left(self.hits, True, key=lambda hit: hit.weak)

    def at(self, rank: int) -> Hit:
        return self.scrolled.get(rank) or self.hits[rank]

    def scroll_to(self, video: IndexedVideo, index: int) -> None:
        """Show another key-frame instead of the hit under the cursor."""
        index, found = min(max(index, 0), len(video) - 1), self.hits[self.rank]
        if index == video.index_at(found.time):
            self.scrolled.pop(self.rank, None)
            return
        time, (start, end) = float(video.times[index]), video.scene(index)
        self.scrolled[self.rank] = Hit(found.video, time, start, end, found.score, (time,), found.offline)

    def scroll_to_time(self, video: IndexedVideo, time: float) -> None:
        """To the frame. A sentence or a sequence stays as it is while it holds that time."""
        found = self.hits[self.rank]
        if found.start <= time < found.end and (found.words or len(found.steps) > 1):
            self.scrolled.pop(self.rank, None)
        else:
            index = key_frame_at(video, time)
            steps, (start, end) = (float(video.times[index]),), video.scene(index)
            self.scrolled[self.rank] = Hit(found.video, time, start, end, found.score, steps, found.offline)

    def refreshed(self, hits: Sequence[Hit]) -> "Browsing":
        """Newer hits for the same query. The cursor stays on its moment, wherever that now ranks."""
        if not self.hits or not hits:
            return Browsing(hits)
        rank = _rank_among(hits, self.hits[self.rank])
        if rank is None:
            return Browsing(hits, min(self.rank, len(hits) - 1))
        scrolled = {rank: self.scrolled[self.rank]} if self.rank in self.scrolled else {}
        anchor = None if self.anchor is None else _rank_among(hits, self.hits[self.anchor])
        return Browsing(hits, rank, scrolled, anchor)


def _rank_among(hits: Sequence[Hit], old: Hit) -> int | None:
    names = [hit.name for hit in hits if isinstance(hit, Subject)]
    if isinstance(old, Subject) and old.name in names:
        return names.index(old.name)
    for rank, hit in sorted(enumerate(hits), key=lambda ranked: ranked[1].frame != old.frame):
        if hit.video == old.video and (hit.time == old.time or hit.start <= old.time < hit.end):
            return rank
    return None


@dataclass(frozen=True)
class FinishedSearch:
    """A query as it was answered and browsed, which undo can come back to."""

    request: Request
    results: Results
    top: int  # the number of hits asked for
    revision: int  # of the library
    browsing: Browsing

    @property
    def query(self) -> Query:
        return self.request.query

    @property
    def has_more(self) -> bool:
        return len(self.results) >= self.top

    @property
    def is_by_labels(self) -> bool:
        """Also without being asked to, in a library whose model reads no text."""
        return self.query.labels or bool(self.results.meanings)

    @property
    def position(self) -> str:
        kind = "hit" if self.results.ranked else "shot"
        count = "" if self.has_more else f" of {len(self.results):,}"
        if isinstance(self.results, Listing):
            kind = _LISTED.get(type(self.browsing.entry), "shot")
            count = f" of {self.results.total:,}"
        return f"{self._good}{kind} {self.browsing.rank + 1:,}{count}" if self.results else ""

    @property
    def _good(self) -> str:
        """Only text and examples can be weak matches. If all are, a warning says so."""
        good = self.browsing.good
        if good < len(self.results):
            return f"{good:,} good · " if good else ""
        may_be_weak = any(step.image or read_wording(step.text).wanted for step in self.query.steps)
        return f"{good:,}{'+' * self.has_more} good · " if may_be_weak else ""


def has_picture(hit: Hit) -> bool:
    return not isinstance(hit, Poster) or hit.key_frames > 0


def pictured_at(hit: Hit) -> float:
    """The key-frame nearest to when text appears may be the one before, which does not show it."""
    return min(hit.time + 0.5, (hit.time + hit.end) / 2) if hit.kind == "written" else hit.time


def scenes_away(video: IndexedVideo, index: int, scenes: int) -> int:
    """The first key-frame of a later or an earlier scene; past the last scene, the video's end."""
    bounds = scene_bounds(video)
    scene = bisect_right(bounds, index) - 1 + scenes
    return bounds[min(max(scene, 0), len(bounds) - 1)]
