from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.indexing import progress
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.tui.cli.progress_line import described


class Simulation:
    """A meter on a clock of its own."""

    def __init__(self, patch, sizes, picture_seconds=0.1):
        self.now, self.reports = 0, []
        patch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: self.now))
        self.meter = ProgressMeter(self.reports.append, picture_seconds=picture_seconds)
        self.meter.expect(sizes, 0)
        self.meter.enter("decode")

    def decode(self, seconds, size, pictures=0):
        self.now += seconds
        self.meter.bytes_done += size
        self.meter.spooled(pictures, pictures)
        self.meter.advance("decode", 60)
        return self.reports[-1]

    def begin_model(self):
        self.meter.pictures_in_pass = self.meter.pictures_waiting
        self.meter.enter("model")

    def embed(self, seconds, pictures):
        self.now += seconds
        self.meter.embedded(pictures, 1, 0)
        return self.reports[-1]


def test_the_time_left_waits_for_a_fair_sample_and_leaves_out_the_start(monkeypatch):
    run = Simulation(monkeypatch, [1, 1, 499, 9499])
    assert described(run.reports[0], None) == "decoding · 0/4 files · starting (a first run compiles)"
    assert [run.decode(seconds, 1).seconds_left for seconds in (60, 11)] == [None, None]
    assert run.decode(9, 499).seconds_left == pytest.approx(9499 * 20 / 500)


def test_a_huge_archive_gets_its_time_left_after_two_minutes(monkeypatch):
    run = Simulation(monkeypatch, [1] * 10_000)
    assert [run.decode(60, 1).seconds_left for _ in range(3)] == [None, None, 60 * 9997]


def test_after_too_low_a_guess_the_figures_follow_the_work(monkeypatch):
    run = Simulation(monkeypatch, [10], picture_seconds=0.001)
    assert run.decode(100, 10, pictures=1000).fraction > 0.99
    run.begin_model()
    assert run.reports[-1].stage_fraction is None
    reports = [run.embed(30, 100) for _ in range(5)]
    assert described(reports[-1], reports[-1].seconds_left).startswith("running the model on each shot 50% · 2 min")
    assert reports[-1].seconds_left == pytest.approx(150)
    assert reports[-1].fraction > reports[1].fraction


def test_reading_text_counts_its_own_footage(monkeypatch):
    run = Simulation(monkeypatch, [10])
    run.decode(100, 10)
    run.meter.extra_pace["screen"] = 0.01
    run.meter.expect_footage("screen", 480)
    run.meter.enter("screen")
    run.now += 60
    run.meter.advance("screen", 120)
    assert [report.stage_fraction for report in run.reports[-2:]] == [None, 0.25]
    assert run.reports[-1].seconds_left == 180


@given(st.lists(st.tuples(st.floats(0, 300), st.integers(1, 10**9), st.integers(1, 500)), min_size=1, max_size=8))
def test_the_whole_runs_fraction_never_falls(files):
    with pytest.MonkeyPatch.context() as patch:
        run = Simulation(patch, [size for _, size, _ in files])
        for file in files:
            run.decode(*file)
        run.begin_model()
        for seconds, _, pictures in reversed(files):
            run.embed(seconds, pictures)
        run.meter.enter("done")
    fractions = [report.fraction for report in run.reports]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
