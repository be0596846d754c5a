"""Results are stored in order, and yet no worker waits for that."""

import threading
from contextlib import closing
from functools import partial

import pytest

from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.store.writer import writing
from tests.indexing.pools import ThreadPool


@pytest.fixture
def run(tmp_path):
    with writing(tmp_path / "library") as writer, closing(ThreadPool()) as pool:
        yield Run(writer, pool, ProgressMeter(print), Recipe())


def test_the_other_workers_go_on_past_a_slow_task(run):
    overtaken = threading.Event()

    def work(number):
        if number == 20:
            overtaken.set()
        return number > 0 or overtaken.wait(30)

    assert list(run.in_order(range(100), lambda number: partial(work, number))) == [(n, True) for n in range(100)]


def test_work_stays_ahead_of_a_slow_caller_but_not_far(run):
    queued = threading.Event()

    def work_for(number):
        if number == 6:
            queued.set()
        return partial(queued.wait, 30)

    ahead = [len(run.pool.tasks) - number for number, _ in run.in_order(range(100), work_for)]
    assert min(ahead[:90]) > 2 * run.pool.width
    assert max(ahead) < 20 * run.pool.width
