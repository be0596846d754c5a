"""The basket that the app works on, the list of all baskets, and the history of what was done to them."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from shotfind.engine import Basket, Change, Library, Mark
from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.marks import MarkList, is_same
from shotfind.tui.state.query.history import DEPTH


class Listed(NamedTuple):
    """A basket as it was last read."""

    basket: Basket
    name: str
    read_only: bool
    marks: list[Mark]

    @classmethod
    def of(cls, basket: Basket) -> "Listed":
        return cls(basket, basket.name, basket.read_only, list(basket))


class _Done(NamedTuple):
    undo: Callable[[], Change]
    before: Basket  # the basket on show, which undoing goes back to
    after: Basket


class CurrentBasket(MarkList):
    """Each method that changes something is one step to undo. `_basket` and the history belong to the jobs' thread."""

    def __init__(self, library: Library, jobs: JobThread) -> None:
        super().__init__(self._current, jobs)
        self._baskets = library.baskets
        self._basket: Basket | None = None
        self._changes_read = -1
        self._past, self._future = deque[_Done](maxlen=DEPTH), deque[_Done]()
        self.name, self.read_only, self.has_others = "", False, False
        self.is_up_to_date = True  # False while trims may be under way, which show only once they are stored

    @property
    def title(self) -> str:
        return self.name + " (read-only)" * self.read_only

    @property
    def is_in_use(self) -> bool:
        """False for someone who has never needed a basket."""
        return bool(self.marks) or self.has_others

    def read(self) -> None:
        def read() -> tuple[Listed, bool]:
            self._changes_read = self._baskets.changes
            return Listed.of(self._current()), len(list(self._baskets)) > 1

        def show(found: tuple[Listed, bool]) -> None:
            (_, self.name, self.read_only, marks), self.has_others = found
            self.is_up_to_date = True
            self._show(marks)

        self.jobs.submit(self, read, show)

    def if_changed_elsewhere(self, react: Callable[[], object]) -> None:
        def has_changed() -> bool:
            return self._baskets.changes != self._changes_read

        self.jobs.submit("elsewhere", has_changed, lambda changed: changed and react(), failed=lambda _: None)

    def with_all(self, use: Callable[[list[Listed], Basket], object]) -> None:
        """Gives every basket, and which is the current one."""
        self.jobs.submit(use, lambda: (list(map(Listed.of, self._baskets)), self._current()), lambda both: use(*both))

    def add(self, mark: Mark) -> None:
        """Put in a clip with these in and out points. One at the same frame takes them, and keeps its place."""
        shown = [replace(one, start=mark.start, end=mark.end) if is_same(one, mark) else one for one in self.marks]
        is_new = not any(is_same(one, mark) for one in self.marks)
        self._change(lambda: self._current().add(mark, as_removed=True), shown + [mark] * is_new)

    def remove(self, *marks: Mark) -> None:
        self._change(lambda: self._current().remove(*marks), self._without(marks))

    def trim(self, marks: Sequence[Mark], move: Callable[[list[Mark]], Iterable[Mark]]) -> None:
        """`move` runs in the background, on the marks as earlier trims have left them, and gives them back trimmed."""

        def store() -> Change:
            before = self._as_stored(marks)
            # Only a point that moved is set, in case another program has moved the other.
            return self._current().trim(
                (old, new.start if new.start != old.start else None, new.end if new.end != old.end else None)
                for old, new in zip(before, move(before), strict=True)
            )

        self.is_up_to_date = False
        self._change(store)

    def split(self, mark: Mark, time_in: Callable[[Mark], float]) -> None:
        """`time_in` runs in the background."""

        def store() -> Change:
            return sum((self._current().split(one, time_in(one)) for one in self._as_stored([mark])), Change())

        self._change(store)

    def annotate(self, mark: Mark, note: str) -> None:
        shown = [replace(one, note=note) if is_same(one, mark) else one for one in self.marks]
        self._change(lambda: self._current().edit(mark, note=note), shown)

    def move(self, mark: Mark, index: int) -> None:
        (shown := [one for one in self.marks if not is_same(one, mark)]).insert(max(index, 0), mark)
        self._change(lambda: self._current().move(mark, index), shown)

    def sort(self) -> None:
        self._change(lambda: self._current().sort(), sorted(self.marks, key=lambda mark: mark.by_video_and_time))

    def send(self, mark: Mark, to: Basket | str) -> None:
        """Move it to that basket, or to a new one of that name. From a read-only basket it is copied."""

        def store() -> None:
            basket, other = self._current(), self._baskets.create(to) if isinstance(to, str) else to
            change = basket.copy_to(other, mark) if basket.read_only else basket.move_to(other, mark)
            undo = change.undo if other is to else lambda: change.undo() + self._baskets.delete(other)
            self._record(_Done(undo, basket, basket))

        self.jobs.submit(None, store)
        self.read()
        self._expect(self._without([mark]))

    def switch(self, basket: Basket) -> None:
        self.jobs.submit(None, lambda: self._switch(basket))
        self.read()

    def create(self, name: str, as_copy: bool = False) -> None:
        """And switch to it."""

        def store() -> None:
            before, new = self._current(), self._baskets.create(name)
            if as_copy:
                before.copy_to(new)
            self._switch(new)
            self._record(_Done(lambda: self._baskets.delete(new), before, new))

        self.jobs.submit(None, store)
        self.read()

    def rename(self, name: str) -> None:
        self._change(lambda: self._baskets.rename(self._current(), name))

    def delete(self) -> None:
        self._change(lambda: self._baskets.delete(self._current()))

    def undo(self, done: Callable[[bool], object], again: bool = False) -> None:
        """Or with `again`, redo. `done` hears whether there was anything."""
        taken, given = (self._future, self._past) if again else (self._past, self._future)

        def store() -> bool:
            if not taken:
                return False
            step = taken.pop()
            given.append(_Done(step.undo().undo, step.after, step.before))
            if step.before != self._basket:
                self._switch(step.before)
            return True

        self.jobs.submit(None, store, done)
        self.read()

    def _current(self) -> Basket:
        """The app stays with its basket when another program switches, unless that has been deleted."""
        if self._basket is None or self._basket not in list(self._baskets):
            self._basket = self._baskets.current
        return self._basket

    def _switch(self, basket: Basket) -> None:
        self._basket = self._baskets.switch(basket)

    def _store(self, store: Callable[[], Change]) -> None:
        before = self._current()
        if change := store():
            self._record(_Done(change.undo, before, self._current()))

    def _expect(self, marks: list[Mark]) -> None:
        if not self.read_only:
            super()._expect(marks)

    def _record(self, step: _Done) -> None:
        self._past.append(step)
        self._future.clear()

    def _as_stored(self, shown: Iterable[Mark]) -> list[Mark]:
        stored = list(self._current())
        return list(filter(None, (next((one for one in stored if is_same(one, mark)), None) for mark in shown)))
