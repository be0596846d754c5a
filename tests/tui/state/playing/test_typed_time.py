from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import ShotfindError
from shotfind.tui.printable import exact_clock
from shotfind.tui.state.playing.typed_time import typed_time

READ = {"1:23": 83, "83.5": 83.5, "83,5": 83.5, "1:02:03.4": 3723.4, "90:00": 5400, "1h 2m": 3720, "1 min 5 S": 65}
READ |= {"50%": 3600, "+5s": 105, "-2": 98, "− .5": 99.5, "+1:00": 160, "+10%": 820, "-9:00": 0, "+3h": 7200}


@pytest.mark.parametrize(("text", "seconds"), READ.items())
def test_a_time_is_a_clock_a_length_or_a_share_and_a_sign_counts_from_now(text, seconds):
    assert typed_time(text, now=100, duration=7200) == pytest.approx(seconds)


@pytest.mark.parametrize("text", ["", "+", "soon", "1:75", "1:75:00", "1 23", "01:02:03:04", "1e3", "nan", "--2"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(ShotfindError, match="is no time: type it like 1:23"):
        typed_time(text, now=100, duration=7200)


def test_a_time_past_the_end_is_refused():
    with pytest.raises(ShotfindError, match=r"10:00 is past the end, which is at 01:30\.000"):
        typed_time("10:00", now=0, duration=90)


@given(st.floats(0, 100_000))
def test_a_time_can_be_typed_as_it_is_shown(time):
    assert typed_time(exact_clock(time), now=0, duration=time) == pytest.approx(time, abs=0.001)


@given(st.text("0123456789:.,+-%hms "))
def test_whatever_is_accepted_lies_in_the_video(text):
    with suppress(ShotfindError):
        assert 0 <= typed_time(text, now=10, duration=60) <= 60
