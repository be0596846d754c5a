"""From a query to ranked rows: filters, rankers, fusion, feedback, sequence and merging."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models.model import Model
from shotfind.engine.search import merging, rankers
from shotfind.engine.search.feedback import Feedback, FeedbackReader, revise
from shotfind.engine.search.filters import RowFilter
from shotfind.engine.search.fusion import Evidence, Scores, fuse, score_exactly
from shotfind.engine.search.names.names import Named, Names
from shotfind.engine.search.query.query import Filters, Importance, Modality, Query, Step
from shotfind.engine.search.query.wording import NameFilter, read_names
from shotfind.engine.search.rankers.ranker import Explanation, cached
from shotfind.engine.search.rankers.words import not_found
from shotfind.engine.search.words.lookup import count_hits, look_up
from shotfind.engine.search.words.mentions import Mention, Mentions
from shotfind.engine.search.words.phrase import Phrase, sole_phrase
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.snapshot import Rows, Snapshot


class Ranking(NamedTuple):
    rows: Rows  # (steps, hits)
    scores: Scores
    good: int  # how many of the hits come before the weak ones
    explanation: Explanation
    ranked: bool = True
    mentions: Sequence[Sequence[Mention | Named | None]] = ()  # (hits, steps), if the query has words
    is_lookup: bool = False  # it has nothing else


class _StepEvidence(NamedTuple):
    parts: list[tuple[Modality, Evidence]]
    feedback: Feedback | None

    @property
    def mentions(self) -> list[Mentions]:
        return [part.mentions for _, part in self.parts if part.mentions]

    def mention_at(self, row: int) -> Mention | None:
        """The best that goes with a key-frame, and of those the shortest."""
        found = [(one, number) for one in self.mentions for number in one.at(row)]
        found.sort(key=lambda pair: (-pair[0].nats[pair[1]], pair[0].ends[pair[1]] - pair[0].starts[pair[1]]))
        return next((mentions[number] for mentions, number in found), None)


class Pipeline:
    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        self._snapshot = snapshot
        self._rankers = [ranker(snapshot, model) for ranker in rankers.RANKERS]
        self.names = Names(snapshot)
        self._feedback = FeedbackReader(snapshot)
        self._allowed = cached(_allowed, RowFilter(snapshot, model), self.names, size=4)

    def rank(self, query: Query, top: int, left_out: frozenset[int]) -> Ranking:
        """The best row of each of the `top` best scenes, outside the videos `left_out`."""
        snapshot, explanation = self._snapshot, Explanation()
        names = read_names(query.text)
        filter_scores = self._allowed(query.filters, names, left_out)
        if names.wanted and not self.names.exist(names.wanted):
            explanation.notes.append(f"no video or chapter has “{' '.join(names.wanted)}” in its name")
            return Ranking(np.empty((1, 0), np.int64), np.empty(0, np.float32), 0, explanation)
        if phrase := sole_phrase(query):
            return self._look_up(phrase, filter_scores, top)
        gathered = (self._gather(step, query, explanation) for step in query.steps)
        steps = [step for step in gathered if step.parts or step.feedback]
        if not steps and names.wanted:
            named = self.names.listed(names.wanted, filter_scores == 0, top)
            rows, scores = np.array([[one.row for one in named]], np.int64), np.zeros(len(named), np.float32)
            return Ranking(rows, scores, len(named), explanation, True, [[one] for one in named], True)
        if not steps:
            rows = merging.list_scenes(snapshot, filter_scores == 0, top)
            return Ranking(rows[None], np.zeros(len(rows), np.float32), len(rows), explanation, ranked=False)

        fused = [self._fuse(step, query.importance, filter_scores, top, len(steps) > 1) for step in steps]
        scores = fused[0]
        successors: list[NDArray[np.int32]] = []
        if len(steps) > 1:
            from shotfind.engine.search.sequence import chain  # loads numba

            videos = snapshot.first_rows, snapshot.end_rows
            scores, successors = chain(fused, snapshot.column(TIME), videos, query.within)

        splits = [mentions.first_rows for mentions in steps[0].mentions]
        starts = np.union1d(snapshot.scene_starts, np.concatenate(splits)) if splits else snapshot.scene_starts
        step_rows = [_best_rows(snapshot, steps[0], scores, starts, top)]
        for successor in successors:
            step_rows.append(successor[step_rows[-1]].astype(np.int64))
        good = min(_good_hits(step, rows) for step, rows in zip(steps, step_rows, strict=True))
        rows = np.array(step_rows)
        hits = rows.T.tolist() if any(step.mentions for step in steps) else []
        mentions = [[step.mention_at(row) for step, row in zip(steps, hit, strict=True)] for hit in hits]
        return Ranking(rows, scores[rows[0]], good, explanation, mentions=mentions)

    def count(self, query: Query, most: int) -> int:
        if phrase := sole_phrase(query):
            filter_scores = self._allowed(query.filters, read_names(query.text), frozenset())
            return count_hits(self._snapshot, phrase, filter_scores, most)
        return len(self.rank(query, most, frozenset()).scores)

    def _look_up(self, phrase: Phrase, filter_scores: Scores, top: int) -> Ranking:
        found, best = look_up(self._snapshot, phrase, filter_scores, top)
        explanation = Explanation([] if best else [not_found(self._snapshot, phrase)])
        mentions = [[found[number]] for number in best]
        return Ranking(found.first_rows[None, best], found.nats[best], len(best), explanation, True, mentions, True)

    def _gather(self, step: Step, query: Query, explanation: Explanation) -> _StepEvidence:
        asked = (ranker for ranker in self._rankers if getattr(query.importance, ranker.modality))
        parts = [(ranker.modality, part) for ranker in asked for part in ranker.evidence(step, query, explanation)]
        return _StepEvidence(parts, self._feedback.read(step, explanation) if query.importance.example else None)

    def _fuse(
        self, step: _StepEvidence, importance: Importance, filter_scores: Scores, top: int, in_sequence: bool
    ) -> Scores:
        """In a sequence, the other steps may make a hit of any row."""
        importances = vars(importance)
        total = sum(importances[modality] for modality in dict(step.parts)) or importance.example  # eq. 6.1
        parts = [(importances[modality] / total, part) for modality, part in step.parts]
        scores = fuse(parts, filter_scores, top, of_all=in_sequence)
        return revise(self._snapshot, scores, step.feedback, importance.example / total) if step.feedback else scores


def _allowed(
    row_filter: RowFilter, named: Names, filters: Filters, names: NameFilter, left_out: frozenset[int]
) -> Scores:
    """0 for the rows that the filters and the names in the text allow, and -inf for the others."""
    allowed = row_filter.allowed_rows(filters, left_out)
    if any(names):
        allowed &= named.allowed_rows(names)
    return np.where(allowed, np.float32(0), np.float32(-np.inf))


def _best_rows(snapshot: Snapshot, step: _StepEvidence, scores: Scores, starts: Rows, top: int) -> Rows:
    """One for each scene, except that a sentence which runs over a cut is one hit."""
    if not step.mentions:
        return merging.best_of_scenes(snapshot, scores, starts, top)
    wanted = top
    while True:
        rows, best = merging.best_of_scenes(snapshot, scores, starts, wanted), dict[object, int]()
        for row in rows.tolist():
            mention = step.mention_at(row)
            best.setdefault(("line", mention.line_id) if mention and mention.kind == "said" else row, row)
        if len(best) >= top or len(rows) < wanted:
            return np.array(list(best.values())[:top], np.int64)
        wanted *= 2


def _good_hits(step: _StepEvidence, rows: Rows) -> int:
    """How many hits come before the first that is a weak match for some part of the step."""
    weak = np.zeros(len(rows), bool)
    for _, part in step.parts:
        if part.weak_below > -np.inf and len(rows):
            weak |= score_exactly(part, rows) < part.weak_below
    return int(weak.argmax()) if weak.any() else len(rows)
