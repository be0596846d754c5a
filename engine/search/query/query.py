"""What the user is looking for. Every part is immutable, so it can key a cache and sit in a history."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from datetime import date
from itertools import product, zip_longest
from pathlib import Path
from typing import Any, Literal

from shotfind.engine.errors import ShotfindError
from shotfind.engine.search.query.wording import joined, split_steps
from shotfind.engine.zones import Box

MAX_TEXT_LENGTH = 2000
MAX_STEPS = 16
MAX_CENTROIDS = 64
MAX_THINGS = 16
MAX_EDGE_POINTS = 4096
MAX_IMPORTANCE = 5

Modality = str  # a way of searching: the name of a field of `Importance`
ColorModel = Literal["likelihood", "thesis-a", "thesis-b", "thesis-c"]
Color = tuple[int, int, int]
Point = tuple[float, float]  # x, y: 0 to 1 from the top left
Edge = tuple[Point, ...]


def _as_tuples(part: object, **given: Iterable[object]) -> None:
    """Callers may give lists, which could not key a cache."""
    for name, values in given.items():
        object.__setattr__(part, name, tuple(values))


def _check_point(point: Point) -> None:
    if not all(0 <= value <= 1 for value in point):
        raise ShotfindError(f"the position {list(point)} is outside the picture: x and y run from 0 to 1")


def _check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ShotfindError(f"the query has {count:,} {things}: the limit is {limit:,}")


@dataclass(frozen=True)
class Centroid:
    """A colour remembered at a position (thesis §5.1)."""

    x: float
    y: float
    color: Color

    def __post_init__(self) -> None:
        _as_tuples(self, color=self.color)
        _check_point((self.x, self.y))
        if len(self.color) != 3 or not all(0 <= channel <= 255 for channel in self.color):
            raise ShotfindError(f"{self.color} is no colour: give red, green and blue from 0 to 255")


@dataclass(frozen=True)
class Thing:
    """A word or phrase for what is seen at a position."""

    x: float
    y: float
    text: str

    def __post_init__(self) -> None:
        _check_point((self.x, self.y))


@dataclass(frozen=True)
class Frame:
    """A key-frame of the library: the one nearest to `time` in the video at that path."""

    video: Path
    time: float


@dataclass(frozen=True)
class Detail(Frame):
    """A part of a key-frame. As an example, it is looked for anywhere in other frames."""

    box: Box

    def __post_init__(self) -> None:
        _as_tuples(self, box=self.box)
        if len(self.box) != 4 or not (0 <= self.box[0] < self.box[2] <= 1 and 0 <= self.box[1] < self.box[3] <= 1):
            raise ShotfindError(f"{list(self.box)} is no box: give left, top, right and bottom, from 0 to 1")


def _modality(name: str, *step_fields: str) -> Any:
    """`name` is what users read, and `step_fields` are the fields of `Step` that belong to the modality."""
    return field(default=3, metadata={"name": name, "step_fields": step_fields})


@dataclass(frozen=True)
class Importance:
    """How much each modality counts, from 0 (off) to 5 (thesis §6.4.2). This is the one list of modalities."""

    color: int = _modality("colour", "centroids")
    edges: int = _modality("edges", "edges")
    text: int = _modality("text", "text")
    example: int = _modality("example", "image", "closer", "further")
    said: int = _modality("speech", "said")
    written: int = _modality("on-screen text", "written")
    things: int = _modality("placed words", "things")

    def __post_init__(self) -> None:
        for modality, value in vars(self).items():
            if value not in range(MAX_IMPORTANCE + 1):
                raise ShotfindError(f"the importance of {modality} is {value!r}: use 0 to {MAX_IMPORTANCE}")


MODALITY_NAMES: dict[Modality, str] = {modality.name: modality.metadata["name"] for modality in fields(Importance)}


@dataclass(frozen=True)
class Step:
    """One moment, described in any mix of ways."""

    text: str = ""  # `-word` pushes a thing away, and "words in quotes" must be said or written
    said: str = ""
    centroids: tuple[Centroid, ...] = ()
    edges: tuple[Edge, ...] = ()
    image: Frame | Path | str | None = None  # a key-frame or a `Detail` of one, a picture file, or an http(s) URL
    closer: tuple[Frame, ...] = ()  # relevance feedback, which has the example's importance
    further: tuple[Frame, ...] = ()
    written: str = ""  # on screen
    things: tuple[Thing, ...] = ()

    def __post_init__(self) -> None:
        _as_tuples(self, centroids=self.centroids, closer=self.closer, further=self.further, things=self.things)
        _as_tuples(self, edges=(tuple(map(tuple, edge)) for edge in self.edges))
        texts = self.text, self.said, self.written, *(thing.text for thing in self.things)
        _check_count(sum(map(len, texts)), MAX_TEXT_LENGTH, "characters of text")
        _check_count(len(self.things), MAX_THINGS, "placed words")
        _check_count(len(self.centroids), MAX_CENTROIDS, "centroids")
        _check_count(sum(map(len, self.edges)), MAX_EDGE_POINTS, "edge points")
        for edge in self.edges:
            if len(edge) < 2:
                raise ShotfindError("an edge needs at least two points")
            for point in edge:
                _check_point(point)

    @property
    def is_empty(self) -> bool:
        return replace(self, text=self.text.strip(), said=self.said.strip(), written=self.written.strip()) == Step()


@dataclass(frozen=True)
class Filters:
    """Which key-frames may be hits (thesis §6.7.4)."""

    inside: tuple[str, ...] = ()  # files, folders or globs; any one may match
    excluded_videos: tuple[Path, ...] = ()
    excluded_scenes: tuple[Frame, ...] = ()  # each hides its scene and all that look like it
    recorded_from: date | None = None
    recorded_until: date | None = None  # inclusive
    inverted: bool = False  # show only what the others hide

    def __post_init__(self) -> None:
        inside = [self.inside] if isinstance(self.inside, str | Path) else self.inside
        _as_tuples(
            self, inside=map(str, inside), excluded_videos=self.excluded_videos, excluded_scenes=self.excluded_scenes
        )


@dataclass(frozen=True)
class Query:
    """Steps that follow each other in one video (thesis §6.5). Most queries have one."""

    steps: tuple[Step, ...] = (Step(),)
    within: tuple[float, float] = (0.0, 20.0)  # seconds from each step to the next
    importance: Importance = field(default_factory=Importance)
    filters: Filters = field(default_factory=Filters)
    labels: bool = False  # match text by ImageNet labels and WordNet, as ResNet libraries always do
    ignored_meanings: frozenset[str] = frozenset()  # `Meaning.id`s unticked in the checklist
    color_model: ColorModel = "likelihood"
    prefix: bool = False  # as while typing: the last word of `said` and of `written` may be the start of a word

    def __post_init__(self) -> None:
        _as_tuples(self, steps=self.steps, within=self.within)
        if not self.steps:
            raise ShotfindError("a query needs at least one step")
        _check_count(len(self.steps), MAX_STEPS, "steps")
        if not 0 <= self.within[0] <= self.within[1]:
            raise ShotfindError(f"within is {list(self.within)}: give [least, most] seconds, from 0 up")

    @property
    def text(self) -> str:
        """Every step's text on one line, as `with_text` reads it."""
        texts = [step.text for step in self.steps]
        while texts and not texts[-1]:
            texts.pop()
        return " > ".join(texts)

    @property
    def parts(self) -> dict[Modality, list[object]]:
        """What the steps say in each modality that they use."""
        parts: dict[Modality, list[object]] = {}
        for modality, step in product(fields(Importance), self.steps):
            if any(values := [getattr(step, name) for name in modality.metadata["step_fields"]]):
                parts.setdefault(modality.name, []).append(values)
        return parts

    def with_text(self, text: str) -> Query:
        """Spread `a beehive > ants` over the steps, keeping their sketches and examples."""
        _check_count(len(text), MAX_TEXT_LENGTH * MAX_STEPS, "characters of text")
        texts = split_steps(text)
        steps = [replace(step or Step(), text=(words or "").strip()) for step, words in zip_longest(self.steps, texts)]
        while len(steps) > len(texts) and steps[-1].is_empty:
            steps.pop()
        return replace(self, steps=tuple(steps))

    def with_more_text(self, text: str) -> Query:
        """Each step of `text` goes after the words that the query has in that step."""
        pairs = zip_longest(self.steps, Query().with_text(text).steps, fillvalue=Step())
        return replace(self, steps=tuple(replace(own, text=joined(own.text, more.text)) for own, more in pairs))
