"""A query of one phrase and nothing else. Its hits are the mentions themselves, whatever the shots and key-frames."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from shotfind.engine.line import Kind
from shotfind.engine.search.fusion import Scores
from shotfind.engine.search.words.mentions import Mentions, find_mentions
from shotfind.engine.search.words.phrase import Phrase
from shotfind.engine.store.snapshot import Snapshot

_AT_FIRST = 2000  # lines that are read. A common word is in hundreds of thousands, which all tie.
_TOGETHER = 1.0  # seconds; lines that appear on screen within this are one hit


def look_up(snapshot: Snapshot, phrase: Phrase, filter_scores: Scores, top: int) -> tuple[Mentions, list[int]]:
    """The numbers of the `top` best mentions that the filters allow, best first. Ties go by path, then time."""
    enough = max(_AT_FIRST, 2 * top)
    while True:
        mentions = find_mentions(snapshot, phrase, enough)
        order = np.lexsort((mentions.starts, snapshot.path_order[mentions.videos], -mentions.nats))
        best = _distinct(mentions, order[filter_scores[mentions.first_rows[order]] == 0].tolist(), top)
        if len(best) == top or mentions.is_complete:
            return mentions, best
        enough *= 10


def _distinct(mentions: Mentions, order: list[int], top: int) -> list[int]:
    """Subtitles and a transcript may have the same sentence, and a slide may have a word twice."""
    best: list[int] = []
    taken: dict[tuple[int, Kind], list[tuple[float, float]]] = defaultdict(list)
    for number in order:
        kind, span = mentions[number].kind, (float(mentions.starts[number]), float(mentions.ends[number]))
        others = taken[int(mentions.videos[number]), kind]
        if not any(_is_same_moment(kind, span, other) for other in others):
            others.append(span)
            best.append(number)
            if len(best) == top:
                break
    return best


def _is_same_moment(kind: Kind, one: tuple[float, float], other: tuple[float, float]) -> bool:
    shared = min(one[1], other[1]) - max(one[0], other[0])
    if kind == "written":
        return shared > 0 and abs(one[0] - other[0]) < _TOGETHER
    return shared >= min(one[1] - one[0], other[1] - other[0]) / 2
