from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.search.sequence import chain


@given(st.integers(0, 10_000), st.integers(2, 4), st.integers(0, 3), st.integers(0, 6))
def test_chaining_equals_trying_every_sequence(seed, step_count, least, span):
    random = np.random.default_rng(seed)
    first_rows, end_rows = np.array([0, 9, 11]), np.array([7, 10, 20])  # with dead rows between
    times = np.concatenate([np.cumsum(random.integers(1, 3, count)) for count in (9, 2, 9)]).astype(float)
    steps = random.standard_normal((step_count, 20)).astype(np.float32)
    steps[random.random(steps.shape) < 0.1] = -np.inf

    def mean_score(rows):
        in_time = all(least <= times[b] - times[a] <= least + span for a, b in pairwise(rows))
        return steps[range(step_count), rows].mean() if in_time else -np.inf

    expected = np.full(20, -np.inf)
    for first, end in zip(first_rows, end_rows, strict=True):
        for rows in combinations(range(first, end), step_count):
            expected[rows[0]] = max(expected[rows[0]], mean_score(rows))

    scores, successors = chain(list(steps), times, (first_rows, end_rows), (least, least + span))
    assert scores == pytest.approx(expected, abs=1e-5)
    for row in np.flatnonzero(expected > -np.inf):
        rows = [row]
        for successor in successors:
            rows.append(successor[rows[-1]])
        assert mean_score(rows) == pytest.approx(expected[row], abs=1e-5)
