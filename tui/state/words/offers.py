"""What else the typed words could find: where they are said or on screen, and the names that have them."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, NamedTuple

from shotfind.engine import Importance, Query, Step, read_names, read_wording
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.jobs import JobThread, MainLoop, Signal
from shotfind.tui.state.search import Search

Form = Literal["pictures", "words", "names"]  # beach, "beach" and in:beach
MOST_COUNTED = 100
_SHORTEST_PREFIX = 3  # letters; fewer begin too many words to mean anything


class Typed(NamedTuple):
    """A query whose text asks for one thing, in one form."""

    words: str
    form: Form
    limits: str  # the other `in:` filters, as text

    @classmethod
    def of(cls, query: Query) -> Typed | None:
        (wanted, unwanted, quoted), names = read_wording(query.text), read_names(query.text)
        asked: list[tuple[str, Form]] = [(words, "words") for words in quoted]
        if wanted:
            asked.append((wanted, "pictures"))
        elif names.wanted and not quoted:
            asked, names = [(names.wanted[-1], "names")], names._replace(wanted=names.wanted[:-1])
        if len(asked) != 1 or unwanted or len(query.steps) > 1:
            return None
        return cls(*asked[0], " ".join([*map(_in, names.wanted), *(f"-{_in(name)}" for name in names.unwanted)]))

    def text(self, form: Form, is_unfinished: bool = False) -> str:
        """An open quote lets the last word be the start of one."""
        words = self.words.translate(dict.fromkeys(map(ord, '"“”')))
        forms = {"pictures": words, "words": f'"{words}' + '"' * (not is_unfinished), "names": _in(words)}
        return f"{self.limits} {forms[form]}".lstrip()


def _in(name: str) -> str:
    return f'in:"{name}"' if " " in name else f"in:{name}"


class Counts(NamedTuple):
    said: int = 0
    written: int = 0
    names: int = 0
    is_unfinished: bool = True  # nothing has the last word whole


class Offers:
    """Counts in a thread of its own, and only once the pictures have been found."""

    def __init__(self, loop: MainLoop, archive: Archive, search: Search) -> None:
        self._archive, self._search = archive, search
        self.counts = Counts()
        self.changed = Signal[[]]()
        self.jobs = JobThread(loop, "counts")
        self._counted: tuple[Query | None, int] = None, 0  # with the library's revision
        search.started.connect(self._forget)

    def count(self) -> None:
        """Call this when the keys rest."""
        query = self._search.draft.searched
        before, self._counted, typed = self._counted, (query, self._archive.revision), Typed.of(query)
        if before != self._counted and typed and typed.form == "pictures" and query.parts.keys() == {"text"}:
            self.jobs.submit("count", lambda: self._count(query, typed), self._show, failed=lambda _: None)

    def switch(self, form: Form) -> bool:
        """Search for the typed words in that form, or if they are in it, in pictures. False if there are none."""
        draft = self._search.draft
        if typed := Typed.of(draft.query):
            text = typed.text("pictures" if typed.form == form else form, self.counts.is_unfinished)
            self._search.edit(draft.with_query(draft.query.with_text(text)))
        return typed is not None

    def _count(self, query: Query, typed: Typed) -> Counts:
        def hits(text: str, importance: Importance) -> int:
            return self._archive.library.count(replace(query, steps=(Step(text),), importance=importance), MOST_COUNTED)

        def mentions(is_unfinished: bool) -> tuple[int, int]:
            text = typed.text("words", is_unfinished)
            return hits(text, Importance(written=0)), hits(text, Importance(said=0))

        def may_be_prefix(word: str) -> bool:
            return len(word) >= _SHORTEST_PREFIX or not word.isascii()

        words, whole = typed.words.split(), mentions(False)
        said, written = mentions(True) if not any(whole) and may_be_prefix(words[-1]) else whole
        names = hits(typed.text("names"), Importance()) if any(map(may_be_prefix, words)) else 0
        return Counts(said, written, names, is_unfinished=not any(whole))

    def _forget(self) -> None:
        if self._search.draft.searched != self._counted[0]:
            self.jobs.cancel("count")
            self._counted = None, 0
            self._show(Counts())

    def _show(self, counts: Counts) -> None:
        if counts != self.counts:
            self.counts = counts
            self.changed.emit()
