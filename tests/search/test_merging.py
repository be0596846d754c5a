from itertools import pairwise
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.search.fusion import best_rows
from shotfind.engine.search.merging import best_of_scenes
from shotfind.engine.store.columns import OWN_EMBEDDING, POSTER

cases = given(st.integers(0, 1000), st.sampled_from([3, 100, 10**6]), st.integers(1, 60), st.floats(0, 1))


def random_scores(random, levels, barred):
    scores = random.integers(0, levels, 20_000).astype(np.float32)
    scores[random.random(len(scores)) < barred] = -np.inf
    return scores


@cases
def test_hits_are_the_best_row_of_the_best_scenes_with_ties_by_path_then_time(seed, levels, top, barred):
    random = np.random.default_rng(seed)
    scores = random_scores(random, levels, barred)
    starts = np.union1d(np.arange(0, 20_001, 1000), random.integers(0, 20_000, 300))
    snapshot = SimpleNamespace(path_order=random.permutation(20), videos_at=lambda rows: rows // 1000)
    flags = {POSTER: random.random(20_000) < 0.02, OWN_EMBEDDING: random.random(20_000) < 0.3}
    snapshot.scene_starts, snapshot.take = starts, lambda column, rows: flags[column][rows]
    merit = scores.astype(float) + 0.25 * flags[POSTER] + 0.25 * flags[OWN_EMBEDDING]
    winners = [first + merit[first:end].argmax() for first, end in pairwise(starts)]
    winners.sort(key=lambda row: (-scores[row], snapshot.path_order[row // 1000], row))
    expected = [row for row in winners if scores[row] > -np.inf][:top]
    assert best_of_scenes(snapshot, scores, starts, top).tolist() == expected


@cases
def test_the_shortlist_holds_the_best_allowed_rows(seed, levels, count, barred):
    scores = random_scores(np.random.default_rng(seed), levels, barred)
    chosen = scores[best_rows(scores, count)]
    assert sorted(chosen)[-count:] == sorted(scores[scores > -np.inf])[-count:]
    assert len(chosen) <= 2 * count
