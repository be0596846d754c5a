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
    videos = {video_id: video for video, video_id in enumerate(snapshot.video_ids.tolist())}
    for as_phrase, nats in ((False, WORDS_NATS), (True, PHRASE_NATS)):
        for video_id, start, end in mentions(snapshot.catalogue, words, as_phrase):
            video = videos.get(video_id)
            if video is None or start > snapshot.durations[video]:
                continue
            first_row, end_row = snapshot.first_rows[video], snapshot.end_rows[video]
            first, after = snapshot.column("time")[first_row:end_row].searchsorted([start, end]).tolist()
            if first == after:  # no key-frame falls inside the line
                first, after = max(first - 1, 0), max(after, 1)
            scores[first_row + first : first_row + after] = nats
            splits.append(first_row + first)
    return Evidence(scores, speaks_for=scores > 0, splits=np.array(splits, np.int64))
