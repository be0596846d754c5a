from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Filters, Library, ShotfindError
from shotfind.tui.screens.clips.viewer import SecretViewer
from shotfind.tui.state.practice import TIME_LIMIT, Task, random_task, random_videos, score
from tests.tui.driving import using

TASK = Task(Path("a.mp4"), 10, 25)


@pytest.mark.parametrize(
    ("seconds", "submissions", "points"), [(0, 1, 100), (360, 1, 50), (180, 2, 75), (180, 3, 37.5), (72, 4, 30)]
)
def test_the_score_falls_with_time_and_with_all_mistakes_but_the_first(seconds, submissions, points):
    assert score(seconds, submissions) == pytest.approx(points)


def test_only_a_frame_of_the_segment_solves_a_task_and_only_once():
    missed = TASK.submit(Path("b.mp4"), 12, 5).submit(TASK.video, 25.5, 9)
    assert (missed.submissions, missed.points) == (2, 0)
    assert missed.submit(TASK.video, 10, 36).submit(TASK.video, 11, 99).points == pytest.approx(47.5)


def test_a_late_answer_earns_nothing():
    assert TASK.submit(TASK.video, 12, TIME_LIMIT + 1).points == 0


@given(st.floats(1, 500), st.sampled_from([1, 7, 60]), st.integers())
def test_a_segment_lasts_10_to_20_seconds_and_holds_a_key_frame(duration, interval, seed):
    video = SimpleNamespace(path=TASK.video, duration=duration, times=np.arange(0, duration, interval))
    task = random_task(video, Random(seed))
    assert task.start in video.times
    assert min(10, duration) - 1e-9 <= task.end - task.start <= 20 + 1e-9
    assert task.end <= duration


def test_videos_are_drawn_within_the_limits(indexed, films):
    drawn = random_videos(Library(indexed), Filters(inside=(str(films / "trips"),)), Random(1), 9)
    assert {video.path.name for video in drawn} == {"garden.mp4"}
    with pytest.raises(ShotfindError, match="no indexed videos"):
        random_videos(Library(indexed), Filters(inside=(str(films / "trip"),)), Random(1), 1)


async def begin(user):
    await user.press("enter", "!")
    await user.wait_for(lambda: isinstance(user.app.screen, SecretViewer) and user.app.screen.picture.key is not None)
    return user.session.practice.task


async def test_a_task_is_played_without_its_name_then_timed_and_scored(library, monkeypatch):
    monkeypatch.setenv("SHOTFIND_PRACTICE_SEED", "7")
    chance = Random("7")
    expected = random_task(random_videos(library, Filters(), chance, 1)[0], chance)
    async with using(library, size=(80, 24)) as user:
        assert await begin(user) == expected
        assert expected.video.stem not in user.text
        await user.press("q", "enter")
        assert " left" in user.text
        assert "S submit" in user.text
        right = next(rank for rank, (name, at) in enumerate(user.hits) if (name, at) == (expected.video.stem, 3))
        wrong = next(rank for rank, (name, _) in enumerate(user.hits) if name != expected.video.stem)
        await user.press(*"l" * wrong, "S")
        assert "1 wrong" in user.text
        await user.press("home", *"l" * right, "S")
        assert f"2 submissions · {5 + wrong + right} keystrokes" in user.text
        assert user.session.practice.task is None
        assert "S submit" not in user.text


async def test_a_replay_keeps_the_task_and_giving_up_shows_the_answer(library):
    async with using(library) as user:
        task = await begin(user)
        await user.press("q")
        assert await begin(user) == task
        await user.press("q", "Q")
        assert "0 points" in user.text
        assert f"of {task.video.name}" in user.text
        assert user.at == (task.video.stem, round(task.start))
        await user.press("Q")
        assert "0 points" not in user.text


async def test_the_task_ends_when_time_is_up(library):
    async with using(library) as user:
        await begin(user)
        await user.press("q")
        user.session.practice._began -= TIME_LIMIT
        await user.wait_for(lambda: "0 points" in user.text)
        assert user.session.practice.task is None
