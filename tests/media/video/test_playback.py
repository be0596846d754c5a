import pytest

from shotfind.engine.media.video.playback import frames
from shotfind.engine.media.video.probe import probe
from tests.counters import counter, number_in


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.avi", "a.h264"])
@pytest.mark.parametrize(("start", "first"), [(0, 0), (2.05, 51), (2.7999, 70), (99, 99)])
def test_every_frame_comes_from_the_one_on_show(tmp_path, name, start, first):
    shown = frames(probe(counter(tmp_path / name, 100)), start)
    assert [(round(time * 25), number_in(picture)) for time, picture in shown] == [(n, n) for n in range(first, 100)]


@pytest.mark.parametrize(("max_side", "shape"), [(None, (64, 144, 3)), (72, (32, 72, 3)), (500, (64, 144, 3))])
def test_frames_fit_the_size_asked_for(tmp_path, max_side, shape):
    _, picture = next(frames(probe(counter(tmp_path / "a.mp4", 1)), 0, max_side))
    assert picture.shape == shape
