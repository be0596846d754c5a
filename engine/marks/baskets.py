"""Named baskets of clips: the library's, and those of someone who may only read it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.marks.mark import Mark, MarkedVideos, checked
from shotfind.engine.marks.marks import Address, Marks, Rows, last_removed
from shotfind.engine.marks.own_store import OwnStore
from shotfind.engine.marks.store import Change, Store
from shotfind.engine.store import marks
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.marks import SEEN, Row, StoredBasket
from shotfind.engine.store.snapshot import Snapshot

MAX_NAME = 60  # characters; files are named after baskets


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

        def edit(rows: Rows) -> None:
            row = rows.get(mark)
            first, last = row.start if start is None else start, row.end if end is None else end
            rows.replace(checked(row._replace(start=first, end=last, note=row.note if note is None else note)))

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


class Baskets:
    """Iterating gives the user's own baskets first, and each store's oldest first. Names ignore letter case."""

    def __init__(self, folder: Path, catalogue: Callable[[], Catalogue], snapshot: Callable[[], Snapshot]) -> None:
        self._library = Store(folder, MarkedVideos(catalogue, snapshot))
        self._own = OwnStore.beside(self._library)

    def __iter__(self) -> Iterator[Basket]:
        return (Basket(Address(store, row.id)) for store, row in self._rows() if not row.removed)

    def __contains__(self, name: str) -> bool:
        return self._named(name) is not None

    def __getitem__(self, name: str) -> Basket:
        if (basket := self._named(name)) is None:
            raise ShotfindError(f"there is no basket {name!r}: `shotfind basket list` names them")
        return basket

    @property
    def current(self) -> Basket:
        """The one that was last switched to. If it is read-only, what is added goes to the reader's own instead."""
        with self._stores[0].reading() as catalogue:
            is_in_library, id = catalogue.setting("basket", (False, 0))
        chosen, baskets = Address(self._library if is_in_library else self._own, id), [one._address for one in self]
        return Basket(chosen if chosen in baskets else baskets[0], self._switch_to_own)

    @property
    def seen(self) -> Marks:
        store = self._own if self._own.exists and self._library.read_only else self._library
        return Marks(Address(store, SEEN), lambda: Address(self._store_to_write(), SEEN))

    @property
    def changes(self) -> int:
        """Rises whenever any program changes a basket or a mark."""
        count = 0
        for store in self._stores:
            with store.reading() as catalogue:
                count += marks.changes(catalogue)
        return count

    def switch(self, basket: Basket) -> Basket:
        """Make it the current one, and return that. Apps that are open stay with theirs."""
        self._store_to_write()
        with self._stores[0].writing() as catalogue:
            catalogue.set("basket", [basket._address.store == self._library, basket._address.basket])
        return Basket(basket._address, self._switch_to_own)

    def create(self, name: str, exist_ok: bool = False) -> Basket:
        store = self._store_to_write()
        with store.changing() as edit:
            if exist_ok and name in self:
                return self[name]
            return Basket(Address(store, edit.add_basket(self._free(name)).id))

    def rename(self, basket: Basket, name: str) -> Change:
        name = self._free(name, basket)
        with basket._writable().store.changing() as edit:
            edit.update(row := basket._row, row._replace(name=name))
        return edit.change

    def delete(self, basket: Basket) -> Change:
        """`restore` brings it back."""
        store, id = basket._writable()
        with store.changing() as edit:
            rows: list[Row] = [basket._row, *marks.of_basket(edit.catalogue, id)]
            for row in rows:
                edit.update(row, row._replace(removed=row.removed or edit.number))
        return edit.change

    def restore(self, name: str) -> Change:
        """Bring back what was last taken out of that basket, or if it was deleted, the basket with its clips."""
        deleted = [(store, row) for store, row in self._rows() if row.removed > 0 and _same(row.name, name)]
        if name in self or not deleted:
            return self[name].restore()
        store, basket = max(deleted, key=lambda pair: pair[1].removed)
        with store.changing() as edit:
            rows: list[Row] = [basket, *marks.of_basket(edit.catalogue, basket.id)]
            for row in rows:
                if row.removed == basket.removed:
                    edit.update(row, row._replace(removed=0))
        return edit.change

    @property
    def _stores(self) -> list[Store]:
        return [self._own, self._library] if self._own.exists else [self._library]

    def _store_to_write(self) -> Store:
        if not self._library.read_only:
            return self._library
        self._own.make()
        return self._own

    def _switch_to_own(self) -> Address:
        self._store_to_write()
        return self.switch(next(iter(self)))._address

    def _rows(self) -> list[tuple[Store, StoredBasket]]:
        return [(store, row) for store in self._stores for row in store.baskets()]

    def _named(self, name: str) -> Basket | None:
        found = (Address(store, row.id) for store, row in self._rows() if not row.removed and _same(row.name, name))
        return next(map(Basket, found), None)

    def _free(self, name: str, holder: Basket | None = None) -> str:
        name = _tidied(name)
        if not name or len(name) > MAX_NAME or any(unicodedata.category(one) in ("Cc", "Cs") for one in name):
            raise ShotfindError(f"{name[:MAX_NAME]!r} cannot name a basket: give 1 to {MAX_NAME} printable characters")
        if self._named(name) not in (None, holder):
            raise ShotfindError(f"there is a basket {name!r} already: choose another name")
        return name


def _tidied(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _same(stored: str, typed: str) -> bool:
    return stored.casefold() == _tidied(typed).casefold()
