"""The ways of searching. To add one, write a `Ranker` in a file of its own and list it here."""

from shotfind.engine.search.rankers.color import ColorRanker
from shotfind.engine.search.rankers.edges import EdgeRanker
from shotfind.engine.search.rankers.example import ExampleRanker
from shotfind.engine.search.rankers.ranker import Ranker
from shotfind.engine.search.rankers.text import TextRanker
from shotfind.engine.search.rankers.things import ThingRanker
from shotfind.engine.search.rankers.words import SaidRanker, WrittenRanker

RANKERS: tuple[type[Ranker], ...] = (
    ColorRanker,
    EdgeRanker,
    TextRanker,
    ThingRanker,
    ExampleRanker,
    SaidRanker,
    WrittenRanker,
)
