"""A query of one phrase and nothing else. Its hits are the mentions themselves, whatever the shots and key-frames."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from shotfind.engine.line import Kind
from shotfind.engine.search.fusion import Scores
from shotfind.engine.search.words.mentions import Mentions, find_mentions
from shotfind.engine.search.words.phrase import Phrase
from shotfind.engine.store.snapshot import Snapshot

_GREAT_MANY = 5000  # lines
_TOGETHER = 1.0  # seconds; lines that appear on screen within this are one hit


def look_up(snapshot: Snapshot, phrase: Phrase, filter_scores: Scores, top: int) -> tuple[Mentions, list[int]]:
    """The numbers of the `top` best mentions that the filters allow, best first. Ties go by path, then time.

    A common word is in hundreds of thousands of lines, which all tie. So only those of the first few videos are read.
    """
    allowed = np.flatnonzero(np.logical_or.reduceat(filter_scores == 0, snapshot.first_rows))
    videos = allowed[np.argsort(snapshot.path_order[allowed])]
    count = 1 + min(4 * top * len(snapshot.video_ids) // _GREAT_MANY, top // 4)
    while True:
        mentions = find_mentions(snapshot, phrase, _GREAT_MANY, videos[:count], are_all=count >= len(videos))
        order = np.lexsort((mentions.starts, snapshot.path_order[mentions.videos], -mentions.nats))
        order = order[filter_scores[mentions.first_rows[order]] == 0]
        is_sure = (mentions.nats[order] > mentions.unread_nats) | np.isin(mentions.videos[order], videos[:count])
        best = _distinct(mentions, order[is_sure].tolist(), top)
        if len(best) == top or not mentions.unread_nats:
            return mentions, best
        count *= 8


def count_hits(snapshot: Snapshot, phrase: Phrase, filter_scores: Scores, most: int) -> int:
    """Up to `most`. Their order does not matter here, so any lines will do, unless too few of them are allowed."""
    mentions = find_mentions(snapshot, phrase, limit=3 * most)
    count = len(_distinct(mentions, np.flatnonzero(filter_scores[mentions.first_rows] == 0).tolist(), most))
    return len(look_up(snapshot, phrase, filter_scores, most)[1]) if count < most and mentions.unread_nats else count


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
