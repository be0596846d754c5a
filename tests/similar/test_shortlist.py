import numpy as np
import pytest

from shotfind.engine.similar import shortlist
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
