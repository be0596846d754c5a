"""One basket of clips, and what can be done to it besides adding and removing."""

from __future__ import annotations

from collections.abc import Iterable

from shotfind.engine.errors import ShotfindError
from shotfind.engine.marks.mark import Mark, checked
from shotfind.engine.marks.marks import Marks, Rows, last_removed
from shotfind.engine.marks.store import Change
from shotfind.engine.store.marks import StoredBasket


class Basket(Marks):
    """Clips in the user's order. It stays the same basket if it is renamed, or another becomes the current one."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Basket) and self._address == other._address

    def __hash__(self) -> int:
        return hash(self._address)

    @property
    def name(self) -> str:
        return self._row.name

    @property
    def _row(self) -> StoredBasket:
        return next(row for row in self._address.store.baskets() if row.id == self._address.basket)

    def edit(self, mark: Mark, start: float | None = None, end: float | None = None, note: str | None = None) -> Change:
        """Set what is given. The rest stays as it is stored."""
        return self._edit(lambda rows: _set(rows, mark, start, end, note))

    def trim(self, points: Iterable[tuple[Mark, float | None, float | None]]) -> Change:
        """`edit` the start and the end of many clips: all of them, or none."""
        wanted = list(points)  # before other writers are kept out

        def edit(rows: Rows) -> None:
            for mark, start, end in wanted:
                _set(rows, mark, start, end, None)

        return self._edit(edit)

    def split(self, mark: Mark, time: float) -> Change:
        """Into two clips that meet at `time`. Both keep the note."""

        def edit(rows: Rows) -> None:
            row = rows.get(mark)
            if not row.start < time < row.end:
                raise ShotfindError(
                    f"{time:g} s is not inside the clip: give a time from {row.start:g} to {row.end:g} s"
                )
            first, second = checked(row._replace(end=time)), checked(row._replace(start=time))
            kept, new = (first, second) if row.time < time else (second, first)
            rows.replace(kept)
            rows.all.insert(rows.all.index(kept) + (kept is first), new._replace(id=0, time=(new.start + new.end) / 2))

        return self._edit(edit)

    def move(self, mark: Mark, index: int) -> Change:
        """To that place, counted from 0, or as near to it as there is."""

        def edit(rows: Rows) -> None:
            row, present = rows.get(mark), rows.present
            target = rows.all.index(present[max(0, min(index, len(present) - 1))])
            rows.all.insert(target, rows.all.pop(rows.all.index(row)))

        return self._edit(edit)

    def sort(self) -> Change:
        """By video and time."""

        def edit(rows: Rows) -> None:
            listed = self._address.store.videos.listed(rows.all)
            keys = {mark.id: mark.by_video_and_time for mark in listed}
            rows.all.sort(key=lambda row: keys[row.id])

        return self._edit(edit)

    def copy_to(self, other: Basket, *marks: Mark) -> Change:
        """Those clips, or with none all, go to the end of `other`, unless it has the very same."""
        store, basket = self._address
        own = Rows(store, store.rows(basket), 0)
        copied = [own.get(mark) for mark in marks] or own.present
        paths = [bytes(mark.video) for mark in store.videos.listed(copied)]

        def edit(rows: Rows) -> None:
            there = {(row.fingerprint, row.start, row.end, row.note) for row in rows.present}
            for row, path in zip(copied, paths, strict=True):
                if (row.fingerprint, row.start, row.end, row.note) not in there:
                    rows.append(row._replace(former_path=path))

        return other._edit(edit)

    def move_to(self, other: Basket, mark: Mark) -> Change:
        """It is copied first, so that no failure can lose it."""
        self._writable()
        return Change() if other == self else self.copy_to(other, mark) + self.remove(mark)

    def clear(self) -> Change:
        return self._edit(lambda rows: rows.take_out(*rows.present))

    def restore(self) -> Change:
        """Bring back the clips that were taken out last, by any program."""
        return self._edit(lambda rows: rows.bring_back(*last_removed(rows.all)))


def _set(rows: Rows, mark: Mark, start: float | None, end: float | None, note: str | None) -> None:
    row = rows.get(mark)
    first, last = row.start if start is None else start, row.end if end is None else end
    rows.replace(checked(row._replace(start=first, end=last, note=row.note if note is None else note)))
