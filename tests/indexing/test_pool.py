import os
import signal
from contextlib import closing
from functools import partial

import pytest

from shotfind.engine import IndexOptions, Library
from shotfind.engine.indexing import lane, run
from shotfind.engine.indexing.describe import Span
from shotfind.engine.indexing.pool import NVDEC_THREADS, ProcessPool, WorkerLost
from tests.contents import contents
from tests.indexing.pools import ThreadPool


@pytest.fixture
def processes():
    with closing(ProcessPool(1)) as pool:
        yield pool


def test_tasks_run_in_another_process_at_low_priority(processes):
    assert processes.submit(os.getpid).result() != os.getpid()
    assert processes.submit(partial(os.nice, 0)).result() >= 10


def test_a_tasks_error_reaches_the_caller(processes):
    with pytest.raises(ValueError, match="ten"):
        processes.submit(partial(int, "ten")).result()


def test_a_crash_costs_only_its_task(processes):
    crash, after = processes.submit(partial(signal.raise_signal, signal.SIGKILL)), processes.submit(partial(abs, -2))
    with pytest.raises(WorkerLost, match="crashed"):
        crash.result()
    assert after.result() == 2


def test_a_hang_is_ended(processes, monkeypatch):
    monkeypatch.setattr(lane, "HANG_SECONDS", 1)
    with pytest.raises(WorkerLost, match="hung"):
        processes.submit(partial(signal.raise_signal, signal.SIGSTOP)).result()


def test_a_gpu_gets_one_process_of_threads_beside_the_cpu_processes():
    with closing(ProcessPool(3, gpus=[0])) as pool:
        assert pool.width == NVDEC_THREADS + 1
        nap = partial(eval, "__import__('time').sleep(1) or __import__('os').getpid()", {})
        pids = [task.result() for task in [pool.submit(nap) for _ in range(pool.width)]]
    assert sorted(pids.count(pid) for pid in set(pids)) == [1, NVDEC_THREADS]


def test_a_gpu_that_cannot_decode_leaves_the_work_to_the_cpu(films, indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "ProcessPool", lambda jobs, _: ProcessPool(jobs, gpus=[63]))
    Library(tmp_path / "library").index(films, IndexOptions(model="resnet18"))
    assert contents(tmp_path / "library") == contents(indexed)


def test_a_file_that_crashes_the_decoder_fails_alone(films, tmp_path, monkeypatch):
    class Crashing(ThreadPool):
        def submit(self, task):
            def crash():
                raise WorkerLost("the decoder crashed")

            return super().submit(crash if isinstance(task, Span) and "space" in task.file.path else task)

    monkeypatch.setattr(run, "ProcessPool", Crashing)
    report = Library(tmp_path / "library").index(films, IndexOptions(model="resnet18"))
    assert (report.decoded, report.failed) == (2, {films / "space.mp4": "the decoder crashed"})
