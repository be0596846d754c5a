"""The digests of files that were known to be new by their size, and so were not hashed before they were decoded."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from shotfind.engine.indexing.analysis import Run, Task
from shotfind.engine.indexing.identity import hash_blocks
from shotfind.engine.media.blocks import FileDigest, Hashes
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store import contents, files


def of_decoded(run: Run) -> Iterator[Task]:
    """For each video whose last span is in: a task that reads what the decoders have skipped, mostly nothing."""
    while run.ready_for_digest:
        video = run.ready_for_digest.pop()
        yield _task(run, video, run.files[video][0])


def complete(run: Run, is_needed: Callable[[int, FoundFile], bool]) -> None:
    """For those of the videos without a digest that `is_needed` says, and whose files are as they were."""
    run.ready_for_digest.clear()
    lacking = ((video, FoundFile(*file)) for video, file in contents.without_digest(run.writer.catalogue).items())
    needed = (pair for pair in lacking if is_needed(*pair) and files.KnownFile(*pair[1][:3]).presence() == "present")
    for task, hashes in run.in_order((_task(run, *pair) for pair in needed), lambda task: task.work):
        if not isinstance(hashes, Exception):  # else the next run tries again
            task.store(hashes)


def _task(run: Run, video: int, file: FoundFile) -> Task:
    digest = run.digests.pop(video, None) or FileDigest(file.size)

    def store(hashes: Hashes | None) -> None:
        digest.add(hashes or {})
        contents.set_digest(run.writer.catalogue, video, digest.digest())

    return Task({}, partial(hash_blocks, file, digest.missing) if digest.missing else None, store)
