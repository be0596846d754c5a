"""Decides which queries were searches worth keeping, and which only steps on the way to one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic

from shotfind.engine import Filters, Query
from shotfind.tui.state.jobs import JobThread, MainLoop, Signal
from shotfind.tui.state.query.earlier import SearchFiles
from shotfind.tui.state.query.view import describes_nothing

LOOKED_AT = 2.0  # seconds without a change, after which the user has seen what a query finds


class Recorder:
    def __init__(self, loop: MainLoop, files: SearchFiles, limits: Filters) -> None:
        """`limits` come from the command line, and are no part of a search."""
        self.files, self._limits = files, limits
        self.jobs = JobThread(loop, "earlier searches")
        self.failed = Signal[[str]]()  # once, if searches cannot be stored
        self._query, self._since, self._is_stored = Query(), monotonic(), True
        self._unfinished: Query | None = None  # it was stored at a pause, and the query has only grown since

    def follow(self, query: Query) -> None:
        """Call this after every edit."""
        if query.filters.inside == self._limits.inside:
            query = replace(query, filters=replace(query.filters, inside=()))
        if query == self._query:
            return
        if monotonic() - self._since >= LOOKED_AT and self._store():
            self._unfinished = self._query
        if self._unfinished and not _goes_on_from(self._unfinished, query):
            self._unfinished = None
        self._query, self._since, self._is_stored = query, monotonic(), describes_nothing(query)

    def settle(self) -> None:
        """The user is done with the query as it is: they turn to its hits, start anew, or quit."""
        self._store()
        self._unfinished = None

    def clear(self, done: Callable[[], object]) -> None:
        self._is_stored, self._unfinished = True, None
        self.jobs.submit(None, self.files.clear, lambda _: done())

    def close(self) -> None:
        self.settle()
        self.jobs.close(finish=True)
        self.jobs.join()

    def _store(self) -> bool:
        if self._is_stored:
            return False
        self._is_stored = True
        self.jobs.submit(None, partial(self.files.add, self._query, self._unfinished), failed=self._fail)
        return True

    def _fail(self, message: str) -> None:
        self.failed.emit(message)
        self.failed.listeners.clear()


def _goes_on_from(before: Query, query: Query) -> bool:
    """More has been typed, or the same sketch has been changed."""
    return query.text.startswith(before.text) and query.parts.keys() >= before.parts.keys()
