import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.errors import ShotfindError
from shotfind.engine.similar.feedback import WeightFeedback
from shotfind.engine.similar.options import Weights


def test_the_first_round_shows_each_descriptor_almost_alone():
    assert [trial.shares[index] > 0.9 for index, trial in enumerate(WeightFeedback().trials)] == [True] * 4


def test_the_next_guess_is_the_mean_of_the_good_trials():
    assert WeightFeedback().pick([1, 2]).weights.shares == pytest.approx((0.025, 0.475, 0.475, 0.025))


@given(st.tuples(*[st.floats(0.01, 1)] * 4))
def test_a_consistent_user_ends_near_the_weights_they_like(liked):
    liked = Weights(*liked).shares
    choices = [[index for index in range(4) if bits >> index & 1] for bits in range(1, 16)]
    feedback, rounds = WeightFeedback(), 0
    while not feedback.converged:
        feedback = min(map(feedback.pick, choices), key=lambda after: math.dist(after.weights.shares, liked))
        rounds += 1
    assert rounds == 3
    assert feedback.weights.shares == pytest.approx(liked, abs=0.12)


@pytest.mark.parametrize("good", [[], [4], [-1]])
def test_a_pick_must_name_trials(good):
    with pytest.raises(ShotfindError, match="0 to 3"):
        WeightFeedback().pick(good)
