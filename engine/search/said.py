"""Ranking by what is said."""

from __future__ import annotations

import numpy as np

from shotfind.engine.search.evidence import Evidence
from shotfind.engine.store.lines import mentions
from shotfind.engine.store.snapshot import Snapshot

PHRASE_NATS = 20.0
WORDS_NATS = 14.0  # all the words in one line, in another order


def said_evidence(snapshot: Snapshot, words: str) -> Evidence:
    """Marks the key-frames on show while the words are said. Each mention is a hit of its own."""
    scores, splits = np.zeros(snapshot.rows, np.float32), []
    spans = zip(snapshot.first_rows.tolist(), snapshot.end_rows.tolist(), strict=True)
    rows_of = dict(zip(snapshot.video_ids.tolist(), spans, strict=True))
    for as_phrase, nats in ((False, WORDS_NATS), (True, PHRASE_NATS)):
        for video_id, start, end in mentions(snapshot.catalogue, words, as_phrase):
            if video_id not in rows_of:
                continue
            first_row, end_row = rows_of[video_id]
            first, after = snapshot.column("time")[first_row:end_row].searchsorted([start, end]).tolist()
            if first == after:  # no key-frame falls inside the line
                first, after = max(first - 1, 0), max(after, 1)
            scores[first_row + first : first_row + after] = nats
            splits.append(first_row + first)
    return Evidence(scores, speaks_for=scores > 0, splits=np.array(splits, np.int64))
