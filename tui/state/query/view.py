"""What the results show while the query describes nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple, get_args

from shotfind.engine import ORDERS, Library, Order, Query, Results, Subject, read_wording

Kind = Literal["videos", "subjects", "shots"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class View(NamedTuple):
    kind: Kind = "videos"
    order: Order = "folder"  # of the videos
    subject: Subject | None = None  # the one that has been opened

    @property
    def next_kind(self) -> Kind:
        return KINDS[(KINDS.index(self.kind) + 1) % len(KINDS)]

    @property
    def next_order(self) -> Order:
        return ORDERS[(ORDERS.index(self.order) + 1) % len(ORDERS)]


class Request(NamedTuple):
    """All that decides what the results show."""

    query: Query
    view: View | None  # None if the query describes something

    @property
    def is_slow(self) -> bool:
        """It reads a file or a URL, or clusters shots, which the next keystroke's search must not wait for."""
        from_outside = any(isinstance(step.image, Path | str) for step in self.query.steps)
        return from_outside or (self.view is not None and self.view.kind == "subjects")

    def answer(self, library: Library, top: int, reaching: Path | None) -> Results:
        """Not for the app's thread. A list of videos goes on at least as far as `reaching`."""
        query, view = self
        if view is None or view.kind == "shots":
            return library.search(query, top)
        if view.kind == "subjects":
            return library.subjects(view.subject, query, top)
        posters = library.posters(query, top, view.order, reaching)
        is_one_video = len(posters) == 1 and query.filters.inside == (str(posters[0].video),)
        return (is_one_video and library.search(query, top)) or posters


def describes_nothing(query: Query) -> bool:
    """Filters and names only limit a search."""
    return query.parts.keys() <= {"text"} and not any(any(read_wording(step.text)) for step in query.steps)
