"""Footage that the library holds twice, with the same moments of both sides next to each other."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, overload

from textual.widgets import Static

from shotfind.engine import Clip, Duplicate, DuplicateKind, DuplicateResults, Frame, Mark, ShotfindError
from shotfind.tui.printable import counted, printable, roughly, span
from shotfind.tui.screens.clips.export import Export, clip_name
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.menu import Row
from shotfind.tui.screens.page import ListPage
from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.state.session import Session
from shotfind.tui.terminal import clipboard
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card

_KINDS: dict[DuplicateKind, str] = {
    "identical": "Identical files",
    "copy": "Re-encoded copies",
    "reused": "Reused footage",
    "alike": "Alike, with a difference",
}


class _Side(NamedTuple):
    clip: Clip
    offline: bool
    folder: str


class _Rows(Sequence[Row]):
    """Made as they come into view, since a backup of the archive gives a pair for every file."""

    def __init__(self, pairs: Sequence[Duplicate], row: Callable[[Duplicate], Row]) -> None:
        self._pairs, self._row = pairs, row

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        return _Rows(self._pairs[index], self._row) if isinstance(index, slice) else self._row(self._pairs[index])

    def __len__(self) -> int:
        return len(self._pairs)


class Duplicates(ListPage[Frame]):
    """Its answer is the frame to go to."""

    keyset = "duplicates"

    def __init__(self, ui: Ui, session: Session) -> None:
        self._notes = Static(markup=False)
        self._notes.display = False
        super().__init__(ui, self._notes)
        self._session = session
        self.found: DuplicateResults | None = None
        self._shown: list[Duplicate] = []
        self._kind: DuplicateKind | None = None  # all
        self._side = 0
        self._thread = JobThread(session.loop, "duplicates")  # a large library takes minutes

    def on_mount(self) -> None:
        def advance(fraction: float) -> None:
            if self.is_closed:
                raise ShotfindError("cancelled")
            self._session.loop.call_later(partial(self._show_progress, fraction))

        def show(found: DuplicateResults) -> None:
            self.found, self._notes.display = found, bool(found.notes)
            self._notes.update(" ".join(found.notes))
            self._list()

        self._show_progress(0)
        self.follow(self._session.basket.changed, self._list)
        find = partial(self._session.archive.library.duplicates, advance)
        self._thread.submit("find", find, show, self.pictures.explain)

    def on_unmount(self) -> None:
        self._thread.close()

    def _show_progress(self, fraction: float) -> None:
        if not self.is_closed:
            self.pictures.explain(f"Comparing the videos… {fraction:.0%}")

    @property
    def duplicate(self) -> Duplicate | None:
        return self._shown[self.list.cursor] if self._shown else None

    @property
    def clip(self) -> Clip | None:
        """The side under the cursor."""
        return _sides(self.duplicate)[self._side].clip if self.duplicate else None

    def _list(self) -> None:
        self._shown = [one for one in self.found or () if self._kind in (None, one.kind)]
        self.list.show(_Rows(self._shown, self._row))
        self.present()

    def _row(self, one: Duplicate) -> Row:
        sides = _sides(one)
        marked = any(self._is_marked(side.clip) for side in sides)
        badges = "●" * marked + "⊘" * (one.offline or one.other_offline)
        other = sides[1].folder if one.video.name == one.other.name else one.other.name
        note = "twice in this video" if one.video == one.other else f"also in {other}"
        kind = "hard link" if one.hard_link else one.kind
        value = f"reused {roughly(one.end - one.start)}" if kind == "reused" else kind
        return Row(printable(f"{badges} {one.video.name}" if badges else one.video.name), value, note=printable(note))

    def _is_marked(self, clip: Clip) -> bool:
        return bool(self._session.basket.scenes.of(Mark.of(clip), by_itself=True))

    def present(self) -> None:
        state = f"{counted(len(self._shown), 'pair')} · {roughly(sum(one.end - one.start for one in self._shown))}"
        self.banner.show("Duplicates", _KINDS[self._kind] if self._kind else "", state if self._shown else "")
        if self.duplicate:
            self._show_sides(self.duplicate)
        elif self.found is not None:
            self.pictures.explain("No footage was found twice.")

    def _show_sides(self, one: Duplicate) -> None:
        """As many moments as fit, evenly spread. The last shows any difference, and has the names below it."""
        width, height = self.pictures.size
        count = max(1, round((height - 2) / (picture_rows(width // 2) + 1)))
        shares = [(number + 0.5) / count for number in range(count)]
        if one.differs_at is not None:
            shares[-1] = (one.differs_at - one.start) / (one.end - one.start)
        rows = [[self._card(side.clip, share) for side in _sides(one)] for share in shares]
        for number, side in enumerate(_sides(one)):
            rows[-1][number] = rows[-1][number]._replace(captions=self._captions(side), selected=number == self._side)
        self.pictures.show(rows, 2)

    def _card(self, clip: Clip, share: float) -> Card:
        time = clip.start + share * (clip.end - clip.start)
        return self.card_of(Frame(clip.video, time))._replace(captions=[("", "")])

    def _captions(self, side: _Side) -> list[tuple[str, str]]:
        clip = side.clip
        return [
            (clip.video.name, "●" * self._is_marked(clip)),
            (span(clip.start, clip.end), "⊘ offline" * side.offline),
            (side.folder, ""),
        ]

    def move_sideways(self, direction: int) -> None:
        self._side = int(direction > 0)

    def action_point(self, row: int, column: int) -> None:
        self._side = column
        self.present()

    def action_kind(self) -> None:
        held = {one.kind for one in self.found or ()}
        kinds = [None, *(kind for kind in _KINDS if kind in held), None]
        self._kind, self.list.cursor = kinds[kinds.index(self._kind) + 1], 0
        self._list()

    def action_go_to(self) -> None:
        if clip := self.clip:
            self.finish(Frame(clip.video, clip.time))

    async def action_play(self) -> None:
        if clip := self.clip:
            await self.app.push_screen(Player(self.ui, self._session, clip.video, clip.start, clip.end))

    def action_mark(self) -> None:
        if clip := self.clip:
            self._session.basket.toggle(Mark.of(clip), by_itself=True)

    def action_copy(self) -> None:
        if clip := self.clip:
            clipboard.copy(self.app, str(clip.video))

    async def action_export(self) -> None:
        if clip := self.clip:
            await self.app.push_screen(Export(self.ui, self._session.exporter, clip_name(clip), [clip]))


def _sides(one: Duplicate) -> list[_Side]:
    """Their folders are named from where they part, since a card's backups often differ only far up."""
    shared = Path(os.path.commonpath([one.video.parent.parent, one.other.parent.parent]))

    def side(video: Path, start: float, end: float, offline: bool) -> _Side:
        return _Side(Clip(video, start, end, (start + end) / 2), offline, f"{video.parent.relative_to(shared)}/")

    return [
        side(one.video, one.start, one.end, one.offline),
        side(one.other, one.other_start, one.other_end, one.other_offline),
    ]
