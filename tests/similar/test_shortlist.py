from pathlib import Path

import numpy as np
import pytest

from shotfind.engine import Weights
from shotfind.engine.similar import neighbours, shortlist
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.snapshot import Snapshot


@pytest.fixture
def snapshot(takes):
    return Snapshot(Catalogue(takes.folder))


def test_any_few_seconds_of_a_video_lead_back_to_their_place(snapshot, monkeypatch):
    monkeypatch.setattr(shortlist, "NEAREST_VIDEOS", 1)
    monkeypatch.setattr(shortlist, "HITS", 1)
    codes = shortlist.Shortlist(snapshot, np.arange(snapshot.rows))
    for first in range(snapshot.end_rows[0] - shortlist.STRIDE):
        clip = first + np.arange(shortlist.STRIDE)
        rows = codes.rows(snapshot.take, clip, np.ones(3, bool), count=1)
        assert set(clip) <= set(rows)
        assert len(rows) < snapshot.rows


def test_only_allowed_videos_are_shortlisted(snapshot):
    codes = shortlist.Shortlist(snapshot, np.arange(snapshot.rows))
    rows = codes.rows(snapshot.take, np.arange(5), np.array([False, True, False]), count=3)
    assert set(snapshot.videos_at(rows)) == {1}


def test_each_key_frame_of_a_thinned_query_is_looked_up(snapshot, monkeypatch):
    """A long video's are minutes apart. Here, one look-up is meant to serve four seconds."""
    for name, value in {"PROBES": 1, "HITS": 1, "MARGIN": 0}.items():
        monkeypatch.setattr(shortlist, name, value)
    for name, value in {"PROBES": 1, "_BATCH": 4, "EXACT_ROWS": 0}.items():
        monkeypatch.setattr(neighbours, name, value)
    rows = shortlist.thinned(snapshot, shortlist.STRIDE)
    frames = rows[rows < snapshot.end_rows[0]]
    criteria = neighbours.Criteria(np.ones(3, bool), Weights(), "both", neighbours=1, videos=1)
    pairs = neighbours.Neighbours(snapshot).pairs(QueryVideo.indexed(snapshot, 0, Path()), frames, criteria)
    assert pairs.frames[pairs.rows == pairs.frames].tolist() == frames.tolist()
