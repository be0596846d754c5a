import os
import signal
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from shotfind.engine import IndexOptions, Library
from shotfind.engine.indexing import run
from shotfind.engine.indexing.workers.local import NVDEC_THREADS, LocalPool, reporting_attempts
from shotfind.engine.indexing.workers.pool import WorkerLost
from shotfind.engine.indexing.workers.process import WorkerClosed
from tests.contents import contents

AUTOGROUP = Path("/proc/self/autogroup")
DEVICE = "__import__('importlib').import_module('shotfind.engine.indexing.workers.pool').current_worker.get().device"


def program(source):
    return partial(eval, source, {})


@pytest.fixture
def log(tmp_path):
    return tmp_path / "index.log"


@pytest.fixture
def processes(log):
    with closing(LocalPool(1, ["cpu"], log)) as pool:
        yield pool


def test_tasks_run_in_another_process_at_low_priority(processes):
    assert processes.submit(os.getpid).result() != os.getpid()
    assert processes.submit(partial(os.nice, 0)).result() >= 10


@pytest.mark.skipif(not AUTOGROUP.exists(), reason="this kernel does not share the cores among sessions")
def test_a_workers_session_has_low_priority_too_and_the_callers_is_left_alone(processes):
    before, deadline = AUTOGROUP.read_text(), time.monotonic() + 60
    while int(processes.submit(AUTOGROUP.read_text).result().split()[-1]) < 10:
        assert time.monotonic() < deadline
    assert AUTOGROUP.read_text() == before


def test_a_tasks_error_reaches_the_caller_and_the_log(processes, log):
    with pytest.raises(ValueError, match="ten"):
        processes.submit(partial(int, "ten")).result()
    assert "Traceback" in log.read_text()


def test_a_crash_costs_only_its_task_and_is_logged(processes, log):
    crash, after = processes.submit(partial(signal.raise_signal, signal.SIGSEGV)), processes.submit(partial(abs, -2))
    with pytest.raises(WorkerLost, match=r"crashed.*segmentation fault"):
        crash.result()
    assert after.result() == 2
    assert "Fatal Python error" in log.read_text()


def test_a_task_that_ran_out_of_memory_gets_another_try(processes, tmp_path):
    once = f"import os\nif not os.path.exists(p := {str(tmp_path / 'tried')!r}):\n os.mkdir(p)\n raise MemoryError"
    assert processes.submit(partial(exec, once, {})).result() is None


@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
def test_closing_the_pool_under_a_task_logs_no_failure(log, tmp_path, device):
    begun = tmp_path / "begun"
    with closing(LocalPool(1, [device], log)) as pool:
        task = pool.submit(program(f"open({str(begun)!r}, 'w') and __import__('time').sleep(60)"))
        while not (begun.exists() or task.done()):
            time.sleep(0.02)
    assert isinstance(task.exception(), WorkerClosed)
    assert log.read_text() == ""


def test_a_hang_is_ended(log):
    with closing(LocalPool(1, ["cpu"], log, hang_seconds=1)) as pool, pytest.raises(WorkerLost, match="hung"):
        pool.submit(partial(signal.raise_signal, signal.SIGSTOP)).result()


def test_a_gpu_gets_one_process_of_threads_beside_the_cpu_processes(log):
    with closing(LocalPool(3, ["cuda:0"], log)) as pool:
        assert pool.width == NVDEC_THREADS + 1
        nap = program("__import__('time').sleep(1) or __import__('os').getpid()")
        pids = [task.result() for task in [pool.submit(nap) for _ in range(pool.width)]]
    assert sorted(pids.count(pid) for pid in set(pids)) == [1, NVDEC_THREADS]


@pytest.mark.parametrize("runs_model", [False, True])
def test_a_task_that_fails_on_the_gpu_runs_on_the_cpu(log, runs_model):
    with closing(LocalPool(3, ["cuda:0"], log)) as pool:
        assert pool.submit(program(DEVICE), runs_model).result() == "cuda:0"
        assert pool.submit(program(f"{{'cpu': 'ran'}}[{DEVICE}]"), runs_model).result() == "ran"
    assert "failed on the GPU" in log.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="NVDEC is for Linux")
def test_a_gpu_that_cannot_decode_leaves_the_work_to_the_cpu(films, indexed, tmp_path, monkeypatch):
    class WithBrokenDecoder(LocalPool):
        def __init__(self, jobs, _, log):
            super().__init__(jobs, ["cuda:63"], log)
            self._models = LocalPool(jobs, ["cpu"], log)._models

    monkeypatch.setattr(run, "LocalPool", WithBrokenDecoder)
    Library(tmp_path / "library").index(films, IndexOptions(model="resnet18"))
    assert contents(tmp_path / "library") == contents(indexed)


def test_a_gpu_that_keeps_failing_is_given_up_with_one_warning(log):
    with closing(LocalPool(1, ["cuda:0"], log)) as pool:
        for _ in range(2 * NVDEC_THREADS):
            pool.submit(program(f"{{'cpu': 'ran'}}[{DEVICE}]"), runs_model=True).result()
        assert pool.submit(program(DEVICE), runs_model=True).result() == "cpu"
        assert ["keeps failing" in pool.take_warning() for _ in range(2)] == [True, False]


def test_a_task_that_fails_on_the_cpu_too_does_not_count_against_the_gpu(log):
    attempts = []
    with reporting_attempts(attempts.append), closing(LocalPool(1, ["cuda:0"], log)) as pool:
        for _ in range(2 * NVDEC_THREADS):
            assert pool.submit(partial(int, "ten")).exception()
        assert pool.submit(program(DEVICE)).result() == "cuda:0"
    tried = [(attempt.device, bool(attempt.error)) for attempt in attempts[-3:]]
    assert tried == [("cuda:0", True), ("cpu", True), ("cuda:0", False)]


def test_all_cores_decode_what_nvdec_refuses_and_the_log_says_why(log):
    refusal = f"if {DEVICE} != 'cpu': raise __import__('shotfind.engine').engine.errors.GpuCannotDecode('no ProRes')"
    nap = program(f"exec({refusal!r}) or __import__('time').sleep(0.5) or __import__('os').getpid()")
    with closing(LocalPool(2, ["cuda:0"], log)) as pool:
        assert len({task.result() for task in [pool.submit(nap) for _ in range(2)]}) == 2
    assert "no ProRes" in log.read_text()
