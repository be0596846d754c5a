import asyncio
from threading import Event
from unittest.mock import Mock

import pytest

from shotfind.engine import ShotfindError
from shotfind.tui.state.jobs import JobThread


class Loop:
    def __init__(self):
        self.call_later, self.reported = asyncio.get_running_loop().call_soon_threadsafe, []
        self.report = self.reported.append


async def finish(thread):
    async with asyncio.timeout(10):
        while not thread.idle:
            await asyncio.sleep(0.001)
    thread.close()


async def test_the_newest_job_wins_and_those_between_never_run():
    started, release, ran, heard = Event(), Event(), [], []

    def work(number):
        started.set()
        release.wait(60)
        ran.append(number)
        return number

    thread = JobThread(Loop(), "test")
    for number in range(4):
        thread.submit("search", lambda number=number: work(number), heard.append)
        assert started.wait(60)
    thread.submit("later", lambda: "later", heard.append, priority=1)
    thread.submit("other", lambda: "other", heard.append)
    release.set()
    await finish(thread)
    assert (ran, heard) == ([0, 3], [3, "other", "later"])


async def test_a_failure_reaches_its_caller_a_bug_is_also_reported_and_later_jobs_still_run():
    loop, heard = Loop(), []
    thread = JobThread(loop, "test")
    thread.submit(None, Mock(side_effect=ShotfindError("no")), failed=heard.append)
    thread.submit(None, Mock(side_effect=PermissionError(13, "Permission denied", "/a")), failed=heard.append)
    thread.submit(None, lambda: 1 / 0, failed=heard.append)
    thread.submit(None, dict, lambda value: value["absent"])
    thread.submit(None, lambda: "last", heard.append)
    await finish(thread)
    assert heard == ["no", "Permission denied: /a", "internal error (ZeroDivisionError: division by zero)", "last"]
    assert list(map(type, loop.reported)) == [ZeroDivisionError, KeyError]


@pytest.mark.parametrize("finishing", [True, False])
async def test_closing_runs_the_waiting_jobs_only_if_asked(finishing):
    turn, ran = Event(), []
    thread = JobThread(Loop(), "test", wait_for_turn=lambda: turn.wait(10))
    thread.submit(None, lambda: ran.append("job"))
    thread.close(finish=finishing)
    turn.set()
    thread.join()
    assert ran == ["job"] * finishing
