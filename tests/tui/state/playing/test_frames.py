import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Library, Mark
from shotfind.tui.state.playing.frames import FrameReader, with_in_point, with_out_point

FRAMES = 90  # of home.mp4, ten a second


@pytest.fixture(scope="module")
def video(indexed, films):
    return Library(indexed).video(films / "home.mp4")


@pytest.fixture(scope="module")
def pictures(video):
    return [picture for _, picture in video.frames(0, 160)]


@given(st.lists(st.tuples(st.integers(0, 10 * FRAMES + 50), st.integers(-12, 12)), max_size=3))
def test_any_run_of_seeks_and_steps_shows_what_reading_from_the_start_would(video, pictures, moves):
    reader = FrameReader(lambda: video, 160)
    for hundredths, frames_on in moves:
        number = min(max(min(hundredths // 10, FRAMES - 1) + frames_on, 0), FRAMES - 1)
        still = reader.at(hundredths / 100, frames_on)
        assert still.time == pytest.approx(number / 10)
        assert np.array_equal(still.picture, pictures[number])


def test_thumbnails_stand_in_for_an_offline_file(archive):
    video = archive.library.video(archive.videos / "home.mp4")
    video.path.unlink()
    reader = FrameReader(lambda: video, 160)
    still = reader.at(4.5)
    assert (still.time, still.until, reader.from_thumbnails) == (4, 5, True)
    assert np.array_equal(still.picture, video.thumbnail(4))


@pytest.mark.parametrize(
    ("move", "seconds", "frames", "span"),
    [
        (with_in_point, 0, -1, (2.9, 6)),
        (with_in_point, 1, 0, (4, 6)),
        (with_in_point, -9, 0, (0, 6)),
        (with_in_point, 9, 0, (5.9, 6)),
        (with_out_point, 0, 1, (3, 6.1)),
        (with_out_point, -1, 0, (3, 5)),
        (with_out_point, 9, 0, (3, 9)),
        (with_out_point, -9, 0, (3, 3.1)),
    ],
)
def test_points_land_on_frames_inside_the_video_and_never_cross(video, move, seconds, frames, span):
    moved = move(Mark(video.path, 4, 3, 6), FrameReader(lambda: video, 160), seconds, frames)
    assert (moved.start, moved.end) == pytest.approx(span)
