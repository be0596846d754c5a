import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Library
from shotfind.tui.state.playing.cuts import key_frame_at, next_cut, previous_cut, scene_at


@pytest.fixture(scope="module")
def video(indexed, films):
    """Four photos of three seconds each, at ten frames a second."""
    return Library(indexed).video(films / "trips/garden.mp4")


@given(frame=st.integers(0, 119))
def test_each_frame_finds_its_own_scene_and_the_cuts_around_it(video, frame):
    time, start = frame / 10, frame // 30 * 3
    assert scene_at(video, time) == pytest.approx((start, start + 3))
    assert start <= video.times[key_frame_at(video, time)] < start + 3
    assert next_cut(video, time) == pytest.approx(start + 3)
    assert previous_cut(video, time) == pytest.approx(start if frame % 30 else max(start - 3, 0))
