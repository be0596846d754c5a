"""Indexes in a child process, since importing torch alone would stall the screen for seconds."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from shotfind.engine import Progress

_GRACE = 3.0  # seconds from asking the child to stop until it is killed; a kill loses only work under way


class Indexer:
    def __init__(self, library_folder: Path, on_progress: Callable[[Progress], None]) -> None:
        self._command = [sys.executable, "-P", "-m", "shotfind.tui", "index", "--library", str(library_folder)]
        self._on_progress = on_progress
        self._turn = asyncio.Lock()
        self._child: asyncio.subprocess.Process | None = None
        self._stopped = False

    @property
    def running(self) -> bool:
        return self._turn.locked()

    async def index(self, paths: Sequence[Path]) -> str | None:
        """Waits for earlier runs. Returns what went wrong, if anything did."""
        async with self._turn:
            if self._stopped:
                return None
            command = [*self._command, "--progress-json", "--", *map(str, paths)]
            self._child = child = await asyncio.create_subprocess_exec(
                *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
            )
            assert child.stdout is not None
            assert child.stderr is not None
            _, messages = await asyncio.gather(self._follow(child.stdout), child.stderr.read())
            if await child.wait() == 0:
                return None
            lines = messages.decode(errors="replace").strip().splitlines()
            return lines[-1] if lines else f"indexing stopped with status {child.returncode}"

    async def _follow(self, lines: asyncio.StreamReader) -> None:
        async for line in lines:
            if not self._stopped:
                self._on_progress(Progress(**json.loads(line)))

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
