"""The stores that one user's marks on one library are in."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from shotfind.engine.marks.mark import MarkedVideos
from shotfind.engine.marks.marks import Address, Marks
from shotfind.engine.marks.own_store import OwnStore
from shotfind.engine.marks.store import Store
from shotfind.engine.store.marks import SEEN


class Stores:
    """The library's, and the own one of someone who may only read that. Iterating gives the own one first."""

    def __init__(self, folder: Path, videos: MarkedVideos) -> None:
        self.library = Store(folder, videos)
        self.own = OwnStore.beside(self.library)

    def __iter__(self) -> Iterator[Store]:
        return iter([self.own, self.library] if self.own.exists else [self.library])

    @property
    def first(self) -> Store:
        """It says which basket is the current one."""
        return next(iter(self))

    def to_write(self) -> Store:
        """Makes the own one if it is needed."""
        if not self.library.read_only:
            return self.library
        self.own.make()
        return self.own

    def seen(self) -> Marks:
        store = self.first if self.library.read_only else self.library
        return Marks(Address(store, SEEN), lambda: Address(self.to_write(), SEEN))
