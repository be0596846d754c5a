"""Ranking by what is said."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from shotfind.engine.models.model import Model
from shotfind.engine.search.fusion import Evidence
from shotfind.engine.search.query.query import Query, Step
from shotfind.engine.search.query.wording import read_wording
from shotfind.engine.search.rankers.ranker import Explanation, Ranker, cached
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.lines import mentions
from shotfind.engine.store.snapshot import Snapshot

# By whether the words must be in order, and whether a plural or another tense will do. The best match is the last.
MATCH_NATS = {(False, True): 12.0, (False, False): 14.0, (True, True): 17.0, (True, False): 20.0}


class SaidRanker(Ranker):
    modality = "said"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._evidence = cached(_said_evidence, snapshot)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        """Words in quotes in the step's text count as said too."""
        for words in filter(str.strip, (step.said, *read_wording(step.text).said)):
            evidence = self._evidence(words)
            if not evidence.scores.any():
                explanation.notes.append(f"no subtitle or transcript has “{words}”; `index --speech` transcribes")
            yield evidence


def _said_evidence(snapshot: Snapshot, words: str) -> Evidence:
    """Scores the key-frames on show while the words are said. Each mention is a hit of its own."""
    scores, splits = np.zeros(snapshot.rows, np.float32), []
    videos = {video_id: video for video, video_id in enumerate(snapshot.video_ids.tolist())}
    for (as_phrase, any_form), nats in MATCH_NATS.items():
        for video_id, start, end in mentions(snapshot.catalogue, words, as_phrase, any_form):
            video = videos.get(video_id)
            if video is None or start > snapshot.durations[video]:
                continue
            first_row, end_row = snapshot.first_rows[video], snapshot.end_rows[video]
            first, after = snapshot.column(TIME)[first_row:end_row].searchsorted([start, end]).tolist()
            if first == after:  # no key-frame falls inside the line
                first, after = max(first - 1, 0), max(after, 1)
            scores[first_row + first : first_row + after] = nats
            splits.append(first_row + first)
    return Evidence(scores, matches=scores > 0, splits=np.array(splits, np.int64))
