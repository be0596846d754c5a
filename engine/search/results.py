"""What a search returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from shotfind.engine.line import KINDS, Kind, Source
from shotfind.engine.search.query.query import Frame
from shotfind.engine.zones import Box


@dataclass(frozen=True)
class Hit:
    video: Path
    time: float  # of the best key-frame, or when the words are said or appear
    start: float  # of its shot, its sentence, its words' time on screen, or the whole sequence
    end: float
    score: float  # higher is better
    steps: tuple[float, ...]  # the time of each step's key-frame
    offline: bool = False
    words: str | None = None  # the line that matched; in a sequence, the first
    source: Source | None = None  # of that line
    highlights: tuple[tuple[int, int], ...] = ()  # the slices of `words` that match
    box: Box | None = None  # where the line is on screen
    weak: bool = False  # a poor match for the text or the example. Weak hits come after all the others

    @property
    def kind(self) -> Kind | None:
        """Whether the words are said or written."""
        return KINDS[self.source] if self.source else None

    @property
    def frame(self) -> Frame:
        return Frame(self.video, self.time)


@dataclass(frozen=True)
class Meaning:
    """One thing that a word of the query may mean, as the library knows it (thesis §6.3.2)."""

    id: str  # the WordNet synset that is searched for
    word: str  # as in the query
    name: str
    belief: float = 1.0  # less for a rare sense of the word, and for one that had to be generalised


@dataclass(frozen=True)
class Results(Sequence[Hit]):
    hits: tuple[Hit, ...] = ()
    weak: bool = False  # even the best hit is a weak match for the text or the example
    meanings: tuple[Meaning, ...] = ()  # the checklist of label search, unticked ones included
    notes: tuple[str, ...] = ()
    ranked: bool = True  # False when the query describes nothing, and the hits just list the archive

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[index]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)
