"""A list of marks. Each call reads and changes it in one transaction, so programs that share it lose nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.marks.mark import SAME_TIME, Mark, checked
from shotfind.engine.marks.store import Change, Store
from shotfind.engine.search.results import Hit
from shotfind.engine.store import marks
from shotfind.engine.store.marks import SEEN, StoredMark


class Address(NamedTuple):
    store: Store
    basket: int


class Rows:
    """The list while it is changed. Removed rows are among the others, and so keep their places."""

    def __init__(self, store: Store, rows: list[StoredMark], change_number: int) -> None:
        self.all, self._change_number, self._videos = list(rows), change_number, store.videos
        self._indexes = {row.id: index for index, row in enumerate(rows)}
        self._by_second = defaultdict[float, list[int]](list)  # indexes, by the frame and by the start of the hit
        for index, row in enumerate(rows):
            for second in {(time + side * SAME_TIME) // 1 for time in (row.time, row.hit_start) for side in (-1, 1)}:
                self._by_second[second].append(index)

    @property
    def present(self) -> list[StoredMark]:
        return [row for row in self.all if not row.removed]

    def find(self, mark: Mark, or_gone: bool = False) -> StoredMark | None:
        """The row at its frame, among those that were there before this change."""
        near = [row for row in self._near(mark.time) if not row.removed and abs(row.time - mark.time) < SAME_TIME]
        return next(iter(self._videos.on_file(mark, near, or_gone)), None) if near else None

    def listed_as(self, mark: Mark) -> StoredMark | None:
        """The row that the mark was read from, even if it has been taken out, or another shares its frame."""
        return next((row for row in self._near(mark.time) if (row.id, row.time) == (mark.id, mark.time)), None)

    def meant_by(self, mark: Mark) -> StoredMark | None:
        row = self.listed_as(mark) or self.find(mark, or_gone=True)
        return None if row is None or row.removed else row

    def get(self, mark: Mark) -> StoredMark:
        if row := self.meant_by(mark):
            return row
        raise ShotfindError(f"the basket has no clip at {mark.time:g} s of {mark.video}: it may have been taken out")

    def removed_by(self, hit: Mark) -> list[StoredMark]:
        """The rows of that hit that were taken out last."""
        near = {row for time in (hit.time, hit.start) for row in self._near(time) if row.removed > 0}
        same = [row for row in near if min(abs(row.time - hit.time), abs(row.hit_start - hit.start)) < SAME_TIME]
        return last_removed(self._videos.on_file(hit, same)) if same else []

    def replace(self, row: StoredMark) -> None:
        """Before any row is inserted or moved."""
        self.all[self._indexes[row.id]] = row

    def append(self, row: StoredMark) -> None:
        self.all.append(row._replace(id=0, place=self.all[-1].place + 1 if self.all else 0))

    def take_out(self, *rows: StoredMark) -> None:
        for row in rows:
            self.replace(row._replace(removed=self._change_number))

    def bring_back(self, *rows: StoredMark) -> None:
        for row in rows:
            self.replace(row._replace(removed=0))

    def numbered(self) -> list[StoredMark]:
        """With places that give this order. They change only if they must, as undoing depends on them."""
        places = [row.place for row in self.all]
        is_ordered = places == sorted(set(places))
        return self.all if is_ordered else [row._replace(place=place) for place, row in enumerate(self.all)]

    def _near(self, time: float) -> list[StoredMark]:
        return [self.all[index] for index in self._by_second.get(time // 1, ())]


def last_removed(rows: list[StoredMark]) -> list[StoredMark]:
    last = max((row.removed for row in rows), default=0)
    return [row for row in rows if row.removed == last > 0]


class Marks:
    """Every method that changes it returns the `Change`, which can be undone."""

    def __init__(self, address: Address, own: Callable[[], Address] | None = None) -> None:
        """If it is read-only, adding to it turns it into the reader's `own` list."""
        self._address, self._own = address, own

    def __iter__(self) -> Iterator[Mark]:
        store, basket = self._address
        return store.videos.listed(row for row in store.rows(basket) if not row.removed)

    @property
    def read_only(self) -> bool:
        return self._address.store.read_only

    def add(self, mark: Mark, as_removed: bool = False) -> Change:
        """Add a mark, or give the one at that frame these in and out points, and this note if it has one.

        With `as_removed`, one that was taken out from that frame comes back, with its place and its note.
        """

        def edit(rows: Rows) -> None:
            earlier = (row for row in rows.removed_by(mark) if as_removed and abs(row.time - mark.time) < SAME_TIME)
            if row := (as_removed and rows.listed_as(mark)) or rows.find(mark) or next(earlier, None):
                rows.bring_back(checked(row._replace(start=mark.start, end=mark.end, note=mark.note or row.note)))
            else:
                rows.append(self._address.store.videos.new_row(mark))

        return self._edit(edit, adds=True)

    def extend(self, marks: Iterable[Mark | Hit | Clip], as_removed: bool = False) -> Change:
        """Add those whose frames are not marked yet.

        With `as_removed`, one that was taken out comes back as it was, and stands for any later ones inside it.
        """
        wanted, videos = dict.fromkeys(map(Mark.of, marks)), self._address.store.videos

        def edit(rows: Rows) -> None:
            back: list[StoredMark] = []
            for mark in [mark for mark in wanted if not rows.find(mark)]:
                if as_removed and (earlier := rows.removed_by(mark)):
                    rows.bring_back(*earlier)
                    back += earlier
                elif not videos.on_file(mark, [row for row in back if row.start <= mark.time < row.end]):
                    rows.append(videos.new_row(mark))

        return self._edit(edit, adds=True)

    def remove(self, *marks: Mark, by: Mapping[Mark, Mark] | None = None) -> Change:
        """Their trims and notes are kept. `by` gives each a hit inside it, with which `extend` then brings it back."""

        def edit(rows: Rows) -> None:
            for mark in marks:
                if row := rows.meant_by(mark):
                    rows.take_out(row._replace(hit_start=by[mark].start) if by else row)
                elif not mark.id:
                    self._address.store.videos.new_row(mark)  # raises for a file that the library does not know

        return self._edit(edit)

    def _edit(self, change: Callable[[Rows], object], adds: bool = False) -> Change:
        if adds and self._own and self.read_only:
            self._address = self._own()
        store, basket = self._writable()
        with store.changing() as edit:
            if basket != SEEN and any(one.id == basket and one.removed for one in marks.baskets(edit.catalogue)):
                raise ShotfindError("that basket has been deleted: choose another")
            before = {row.id: row for row in marks.of_basket(edit.catalogue, basket)}
            change(rows := Rows(store, list(before.values()), edit.number))
            changed = [row for row in rows.numbered() if row != before.get(row.id)]
            spans = {(row.id, row.start, row.end) for row in before.values()}
            store.prepare(edit.catalogue, [row for row in changed if (row.id, row.start, row.end) not in spans])
            for row in changed:
                if row.id:
                    edit.update(before[row.id], row)
                else:
                    edit.add_mark(basket, row)
        return edit.change

    def _writable(self) -> Address:
        if self.read_only:
            raise ShotfindError("your permissions only let you read the library's baskets: work on a copy of your own")
        return self._address
