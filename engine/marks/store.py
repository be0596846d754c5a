"""A catalogue that baskets are kept in, and changes to it that can be undone."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import ClassVar, NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.marks.mark import MarkedVideos
from shotfind.engine.store import marks
from shotfind.engine.store.catalogue import FILE_NAME, Catalogue
from shotfind.engine.store.marks import UNDONE, Row, StoredBasket, StoredMark


class _Step(NamedTuple):
    store: Store
    before: Row
    after: Row


@dataclass(frozen=True)
class Change:
    """What a call has changed, value by value. It is false if that is nothing, and changes add up."""

    _steps: tuple[_Step, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return bool(self._steps)

    def __add__(self, later: Change) -> Change:
        return Change(self._steps + later._steps)

    @property
    def added(self) -> int:
        """How many marks it put in."""
        return sum(isinstance(old, StoredMark) and bool(old.removed) > bool(new.removed) for _, old, new in self._steps)

    def undo(self) -> Change:
        """Values that others have changed since stay as they are. Undoing the result does it again."""
        undone = Change()
        for store, steps in groupby(reversed(self._steps), key=lambda step: step.store):
            with store.changing() as edit:
                for _, before, after in steps:
                    edit.update(after, before)
            undone += edit.change
        return undone


class Edit:
    """One transaction, which keeps a record of what it does."""

    def __init__(self, store: Store, catalogue: Catalogue) -> None:
        self._store, self.catalogue = store, catalogue
        self.number = marks.begin_change(catalogue)
        self._steps: list[_Step] = []

    @property
    def change(self) -> Change:
        return Change(tuple(self._steps))

    def update(self, old: Row, new: Row) -> None:
        if old != new and marks.update(self.catalogue, old, new):
            self._steps.append(_Step(self._store, old, new))

    def add_basket(self, name: str) -> StoredBasket:
        self._record_new(basket := marks.add_basket(self.catalogue, name))
        return basket

    def add_mark(self, basket: int, row: StoredMark) -> None:
        self._record_new(marks.add(self.catalogue, basket, row))

    def _record_new(self, row: Row) -> None:
        self._steps.append(_Step(self._store, row._replace(removed=UNDONE), row))


@dataclass(frozen=True)
class Store:
    """The library's own catalogue."""

    FIRST: ClassVar = StoredBasket(1, "clips")  # is there from the start, and stored with the first change

    folder: Path
    videos: MarkedVideos = field(compare=False)

    @property
    def exists(self) -> bool:
        return os.path.exists(self.folder / FILE_NAME)

    @property
    def read_only(self) -> bool:
        paths = self.folder, self.folder / FILE_NAME  # SQLite's journal lies beside its file
        return self.exists and not all(os.access(path, os.W_OK, effective_ids=True) for path in paths)

    @contextmanager
    def reading(self) -> Iterator[Catalogue]:
        yield self.videos.catalogue()

    def rows(self, basket: int) -> list[StoredMark]:
        with self.reading() as catalogue:
            return marks.of_basket(catalogue, basket)

    def baskets(self) -> list[StoredBasket]:
        with self.reading() as catalogue:
            return marks.baskets(catalogue) or [self.FIRST]

    @contextmanager
    def writing(self) -> Iterator[Catalogue]:
        """A connection of its own, so that searches go on while it waits for an indexer's commit."""
        if not self.exists:
            raise ShotfindError(f"the library {self.folder} is empty: index some videos first")
        with closing(Catalogue(self.folder)) as catalogue:
            if catalogue.is_old:
                catalogue.lock_and_upgrade()
            yield catalogue
            catalogue.commit()

    @contextmanager
    def changing(self) -> Iterator[Edit]:
        """All of it is stored, or none."""
        with self.writing() as catalogue:
            marks.ensure_basket(catalogue, self.FIRST)
            yield (edit := Edit(self, catalogue))
            names = [basket.name.casefold() for basket in marks.baskets(catalogue) if not basket.removed]
            if len(set(names)) < len(names):
                raise ShotfindError("another basket has that name by now: rename that one first")
            if not names:
                raise ShotfindError("the only basket cannot be deleted: empty it instead")
            if not edit.change:
                catalogue.roll_back()

    def prepare(self, catalogue: Catalogue, rows: Sequence[StoredMark]) -> None:
        """Called before these marks are added or trimmed."""
