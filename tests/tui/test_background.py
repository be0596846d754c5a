import asyncio
from threading import Event

import pytest
from textual.app import App

from shotfind.engine import ShotfindError
from shotfind.tui.background import Background


async def finish(thread):
    async with asyncio.timeout(10):
        while not thread.idle:
            await asyncio.sleep(0.001)
    thread.close()


async def test_the_newest_job_wins_and_those_between_never_run():
    started, release, ran, heard = Event(), Event(), [], []

    def work(number):
        started.set()
        release.wait()
        ran.append(number)
        return number

    async with App().run_test() as pilot:
        thread = Background(pilot.app, "test")
        for number in range(4):
            thread.submit("search", lambda number=number: work(number), heard.append)
            started.wait()
        thread.submit("later", lambda: "later", heard.append, delay=1)
        thread.submit("other", lambda: "other", heard.append)
        release.set()
        await finish(thread)
    assert (ran, heard) == ([0, 3], [3, "other", "later"])


async def test_a_refusal_becomes_a_message_and_a_fault_is_never_swallowed():
    def refuse():
        raise ShotfindError("no")

    async def run():
        async with App().run_test() as pilot:
            thread = Background(pilot.app, "test")
            thread.submit("refusal", refuse, failed=heard.append)
            thread.submit("fault", lambda: 1 / 0)
            while pilot.app.return_code is None:
                await asyncio.sleep(0.001)
            thread.close()

    heard = []
    with pytest.raises(ZeroDivisionError):
        await run()
    assert heard == ["no"]
