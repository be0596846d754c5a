"""Named baskets of clips: the library's, and those of someone who may only read it."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator

from shotfind.engine.errors import ShotfindError
from shotfind.engine.marks.basket import Basket
from shotfind.engine.marks.marks import Address
from shotfind.engine.marks.store import Change, Store
from shotfind.engine.marks.stores import Stores
from shotfind.engine.store import marks
from shotfind.engine.store.marks import Row, StoredBasket

MAX_NAME = 60  # characters; files are named after baskets


class Baskets:
    """Iterating gives the user's own baskets first, and each store's oldest first. Names ignore letter case."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores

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
        with self._stores.first.reading() as catalogue:
            is_in_library, id = catalogue.setting("basket", (False, 0))
        chosen = Address(self._stores.library if is_in_library else self._stores.own, id)
        baskets = [one._address for one in self]
        return Basket(chosen if chosen in baskets else baskets[0], self._switch_to_own)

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
        self._stores.to_write()
        with self._stores.first.writing() as catalogue:
            catalogue.set("basket", [basket._address.store == self._stores.library, basket._address.basket])
        return Basket(basket._address, self._switch_to_own)

    def create(self, name: str, exist_ok: bool = False) -> Basket:
        store = self._stores.to_write()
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
        with Basket(Address(store, basket.id))._writable().store.changing() as edit:
            rows: list[Row] = [basket, *marks.of_basket(edit.catalogue, basket.id)]
            for row in rows:
                if row.removed == basket.removed:
                    edit.update(row, row._replace(removed=0))
        return edit.change

    def _switch_to_own(self) -> Address:
        self._stores.to_write()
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
