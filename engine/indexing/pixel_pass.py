"""Decodes files into the library: hash, survey, describe, store.

Each stage keeps a window of tasks under way and takes their results in order. The rows therefore lie in the
same order, whichever worker finishes first.
"""

from __future__ import annotations

import secrets
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import TypeVar

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.describe import Outcome, Span
from shotfind.engine.indexing.ledger import Ledger, Video
from shotfind.engine.indexing.meter import Meter
from shotfind.engine.indexing.pool import Pool
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.survey import FileChanged, Survey, fingerprint, survey
from shotfind.engine.indexing.tally import Tally
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store.writer import Writer

Item = TypeVar("Item")
Result = TypeVar("Result")
_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class _Piece:
    video: Video
    survey: Survey
    span: Span
    number: int
    of: int


@dataclass
class PixelPass:
    writer: Writer
    pool: Pool
    recipe: Recipe
    embed_all: bool
    meter: Meter
    tally: Tally

    def __post_init__(self) -> None:
        self._ledger = Ledger(self.writer, self.recipe.model)
        self._copies: dict[int, list[FoundFile]] = {}  # the files of each video that this run decodes
        self._abandoned: set[int] = set()
        self._committed = time.monotonic()

    def run(self, files: list[FoundFile]) -> Iterator[None]:
        """Yields after each stored span, so that the model can have a turn."""
        self.meter.files_total, self.meter.bytes_total = len(files), sum(file.size for file in files)
        self.meter.enter("decode")
        hashed = self._in_order(files, lambda file: partial(fingerprint, file))
        surveyed = self._in_order(self._new_videos(hashed), lambda pair: partial(survey, pair[0]))
        for piece, outcome in self._in_order(self._pieces(surveyed), lambda piece: piece.span):
            self._store(piece, outcome)
            yield
        self.writer.commit()

    def _new_videos(self, hashed: Iterable[tuple[FoundFile, bytes | Exception]]) -> Iterator[tuple[FoundFile, Video]]:
        for file, digest in hashed:
            if isinstance(digest, Exception):
                self._give_up(file, digest)
                continue
            video = self._ledger.link(file, digest)
            if video.decoded or video.id in self._copies:
                self._copies.get(video.id, []).append(file)
                self.tally.recognised += 1
                self._pass_over(file)
            else:
                self._copies[video.id] = [file]
                self._abandoned.discard(video.id)
                yield file, video

    def _pieces(self, surveyed: Iterable[tuple[tuple[FoundFile, Video], Survey | Exception]]) -> Iterator[_Piece]:
        open_end: int | None = self.writer.length()  # a half-done video can go on only if its rows end here
        for (file, video), found in surveyed:
            if isinstance(found, Exception):
                self._give_up(file, found, video)
                continue
            spans = found.spans(self.recipe.sampling.interval)
            done = video.spans_done if video.end_row == open_end else 0
            open_end = None
            self.meter.bytes_total -= file.size * done // len(spans)
            for number in range(done, len(spans)):
                stem = self.writer.spool / secrets.token_hex(8)
                span = Span(file, found.footage, *spans[number], self.recipe, self.embed_all, stem)
                yield _Piece(video, found, span, number, len(spans))

    def _store(self, piece: _Piece, outcome: Outcome | Exception) -> None:
        video, span = piece.video, piece.span
        if video.id in self._abandoned:
            return
        if isinstance(outcome, FileChanged):
            self._give_up(span.file, outcome, video)
            return
        if isinstance(outcome, Exception):  # keep the chunks from before the crash
            whole = len(list(takewhile(Path.exists, map(span.chunk_path, count()))))
            outcome = Outcome(whole, _reason(outcome), span.start if whole else 0)
        if piece.number == 0:
            self._ledger.begin(video.id, piece.survey)
        for number in range(outcome.chunk_count):
            rows, pictures = self._ledger.append(video.id, span.chunk_path(number))
            self.meter.rows_added += rows
            self.meter.pictures_added += pictures
            self.meter.pictures_waiting += pictures
        is_last = piece.number == piece.of - 1
        if is_last and not self._ledger.key_frames(video.id):
            self._give_up(span.file, ShotfindError(outcome.damage or "no picture could be decoded"), video)
            return
        damage = self._ledger.end_span(video.id, outcome.damage, outcome.decoded_until, is_last)
        if is_last:
            self.tally.decoded += 1
            self.meter.files_done += 1
            if damage:
                self.tally.partial[Path(span.file.path)] = damage
        self.meter.bytes_done += span.file.size / piece.of
        self.meter.advance("decode", max(0, outcome.decoded_until - span.start), Path(span.file.path).name)

    def _give_up(self, file: FoundFile, error: Exception, video: Video | None = None) -> None:
        if video:
            self._abandoned.add(video.id)
        copies = self._copies.pop(video.id) if video else [file]
        self.tally.recognised -= len(copies) - 1
        for copy in copies:
            if isinstance(error, FileChanged):
                self.tally.notes.append(f"{copy.path} is pending, as a file changed while it was read: index again")
            else:
                self._ledger.fail(copy, _reason(error))
                self.tally.failed[Path(copy.path)] = _reason(error)
        self._pass_over(file)

    def _pass_over(self, file: FoundFile) -> None:
        self.meter.files_done += 1
        self.meter.bytes_total = max(self.meter.bytes_total - file.size, int(self.meter.bytes_done))
        self.meter.advance("decode")

    def _in_order(
        self, items: Iterable[Item], task_for: Callable[[Item], Callable[[], Result]]
    ) -> Iterator[tuple[Item, Result | Exception]]:
        window: deque[tuple[Item, Future[Result]]] = deque()
        ahead = 3 * self.pool.width
        for item in items:
            window.append((item, self.pool.submit(task_for(item))))
            while window and (len(window) > ahead or window[0][1].done()):
                yield self._wait(*window.popleft())
        while window:
            yield self._wait(*window.popleft())

    def _wait(self, item: Item, future: Future[Result]) -> tuple[Item, Result | Exception]:
        """Commits happen while there is time to spare, or else twice a second."""
        if not future.done() or time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.writer.commit()
            self._committed = time.monotonic()
        try:
            return item, future.result()
        except (OSError, ImportError):  # the spool or the installation, so no fault of the file's
            raise
        except Exception as error:
            return item, error


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, ShotfindError) else f"could not be decoded ({error!r})"
