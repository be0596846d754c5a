"""Ranking by what is said, and by what is written on screen."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from shotfind.engine.models.model import Model
from shotfind.engine.search.fusion import Evidence
from shotfind.engine.search.query.query import Query, Step
from shotfind.engine.search.rankers.ranker import Explanation, Ranker, cached
from shotfind.engine.search.words.mentions import find_mentions
from shotfind.engine.search.words.phrase import Phrase, phrases_in
from shotfind.engine.store import results
from shotfind.engine.store.snapshot import Snapshot

# By kind: where it was looked for, the analysis that finds more of it, and how to start that.
_KINDS = {
    "said": ("subtitle or transcript", "speech", "`index --speech` transcribes"),
    "written": ("text on screen", "screen text", "`index --screen-text` reads the screen"),
}


class SaidRanker(Ranker):
    modality = "said"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._evidence = cached(_evidence, snapshot)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        for phrase in phrases_in(step, query):
            if phrase.kinds[0] == self.modality:
                evidence = self._evidence(phrase)
                if not evidence.scores.any():
                    explanation.notes.append(not_found(self.snapshot, phrase))
                yield evidence


class WrittenRanker(SaidRanker):
    modality = "written"


def not_found(snapshot: Snapshot, phrase: Phrase) -> str:
    """A note for the user, which names the analyses that some videos still lack."""
    kinds = [_KINDS[kind] for kind in phrase.kinds]
    advice = [how for _, analysis, how in kinds if results.lacking(snapshot.catalogue, analysis)[0]]
    return "; ".join([f"no {' and no '.join(noun for noun, *_ in kinds)} has “{phrase.words}”", *advice])


def _evidence(snapshot: Snapshot, phrase: Phrase) -> Evidence:
    """Scores the key-frames on show while the words are said or written."""
    mentions, scores = find_mentions(snapshot, phrase), np.zeros(snapshot.rows, np.float32)
    for nats in np.unique(mentions.nats):
        these = mentions.nats == nats
        begun, ended = (
            np.bincount(rows[these], minlength=snapshot.rows + 1) for rows in (mentions.first_rows, mentions.end_rows)
        )
        scores[np.cumsum(begun - ended)[:-1] > 0] = nats
    return Evidence(scores, matches=scores > 0, mentions=mentions)
