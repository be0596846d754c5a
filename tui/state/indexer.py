"""Indexes in a child process, since importing torch alone would stall the screen for seconds."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic

from shotfind.engine import Extra, Progress
from shotfind.tui.state.jobs import MainLoop, Signal, error_message

_GRACE = 3.0  # seconds from asking the child to stop until it is killed; a kill loses only work under way


class Indexer:
    def __init__(self, loop: MainLoop, library_folder: Path) -> None:
        self._loop = loop
        self._command = [sys.executable, "-P", "-m", "shotfind.tui", "index", "--library", str(library_folder)]
        self.progress: Progress | None = None  # None until the running child reports
        self._reported = 0.0
        self.trouble = ""  # what went wrong in the latest run
        self.changed, self.finished, self.warned = Signal[[]](), Signal[[]](), Signal[[str]]()
        self.switches: dict[Extra, bool] = {}  # that the library may not have stored yet
        self._warnings = {""}  # each is given once
        self._runs: set[asyncio.Task[str]] = set()
        self._turn = asyncio.Lock()
        self._child: asyncio.subprocess.Process | None = None
        self._stopped = self._interrupted = False

    @property
    def running(self) -> bool:
        return bool(self._runs)

    @property
    def seconds_left(self) -> float | None:
        """It counts down between reports, which for speech can be minutes apart. None once it has proved too short."""
        left = self.progress and self.progress.seconds_left
        return left - waited if left and (waited := monotonic() - self._reported) < left else None

    def start(self, paths: Sequence[Path]) -> None:
        """After any earlier runs. With no paths, it rescans the known folders."""
        run = asyncio.create_task(self._run(paths))
        run.add_done_callback(lambda _: self._loop.call_later(partial(self._end, run)))
        self._runs.add(run)
        self.changed.emit()

    def switch(self, extra: Extra, on: bool) -> None:
        """A run keeps its options, so the one under way is ended, and the next goes on from where it was."""
        self.switches = self.switches | {extra: on}
        if self._child and self._child.returncode is None:
            self._interrupted = True
            with suppress(ProcessLookupError):
                self._child.terminate()
        self.start([])

    def _end(self, run: asyncio.Task[str]) -> None:
        self._runs.discard(run)
        self.progress, self.trouble = None, error_message(error) if (error := run.exception()) else run.result()
        self.changed.emit()
        self.finished.emit()
        if self.trouble:
            self.warned.emit(self.trouble)

    async def _run(self, paths: Sequence[Path]) -> str:
        """Returns what went wrong, if anything did."""
        async with self._turn:
            if self._stopped:
                return ""
            switches, self._interrupted = self.switches, False
            flags = [f"--{'' if on else 'no-'}{extra.replace('_', '-')}" for extra, on in switches.items()]
            command = [*self._command, *flags, "--progress-json", "--", *map(str, paths)]
            self._child = child = await asyncio.create_subprocess_exec(
                *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
            )
            assert child.stdout is not None
            assert child.stderr is not None
            _, messages = await asyncio.gather(self._follow(child.stdout), child.stderr.read())
            status = await child.wait()
            if self._interrupted:
                return ""
            if self.switches is switches:
                self.switches = {}
            lines = messages.decode(errors="replace").strip().splitlines() or [f"indexing stopped with status {status}"]
            return lines[-1] if status else ""

    async def _follow(self, lines: asyncio.StreamReader) -> None:
        async for line in lines:
            self._loop.call_later(partial(self._show, Progress(**json.loads(line))))

    def _show(self, progress: Progress) -> None:
        self.progress, self._reported = progress, monotonic()
        self.changed.emit()
        if progress.warning not in self._warnings:
            self._warnings.add(progress.warning)
            self.warned.emit(progress.warning)

    async def stop(self) -> None:
        self._stopped = True
        if self._child is None:
            return
        with suppress(ProcessLookupError):
            self._child.terminate()
            try:
                await asyncio.wait_for(self._child.wait(), _GRACE)
            except TimeoutError:
                self._child.kill()
                await self._child.wait()
