"""After a run: marks follow a file that has changed, and the room of what nothing refers to is reclaimed."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing import scan, word_forms
from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.runs.record import forget_the_past
from shotfind.engine.indexing.sameness import KnownFrames
from shotfind.engine.paths import is_under, resolve
from shotfind.engine.store import compaction, files, marks, results, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import TIME, nearest, nearest_each
from shotfind.engine.store.lock import OnWait
from shotfind.engine.store.words import lines
from shotfind.engine.store.writer import Writer, writing

_SAME_TIME = 0.05  # seconds; a new container may shift the frames a little
_SMALL_LIBRARY = 10_000  # rows, which are copied in about a second
_DEAD_SHARE = 0.1  # of a larger library's rows, from which copying the rest is worth it


def tidy_up(run: Run) -> None:
    writer = run.writer
    _settle_replaced_videos(writer)
    word_forms.add_missing(run)
    if writer.rows < _SMALL_LIBRARY or compaction.dead_rows(writer) > _DEAD_SHARE * writer.rows:
        try:
            compaction.compact(writer)
        except OSError as error:
            writer.roll_back()
            run.notes.append(f"the room of replaced key-frames could not be reclaimed ({error.strerror})")


def prune(
    folder: Path, paths: Sequence[str | Path], confirm: Callable[[list[Path]], bool], on_wait: OnWait
) -> list[Path]:
    """Forget the files under `paths`, or with no paths those that are offline, if `confirm` agrees."""
    with closing(Catalogue.for_reading(folder)) as catalogue:
        named = [resolve(path) for path in paths]
        states = {video.former_path: "changed" for video in videos.replaced(catalogue)}
        states |= {str(file.video): file.state for file in files.listing(catalogue)}
        for path, real in zip(paths, named, strict=True):
            is_known = files.any_under(catalogue, real) or any(is_under(one, real) for one in files.roots(catalogue))
            if not (str(path) and (is_known or real in states)):
                raise ShotfindError(f"the library has nothing under {path}: `shotfind videos` lists what it has")
        under = files.with_linked(catalogue, named)
    doomed = sorted(
        path
        for path, state in states.items()
        if (any(is_under(path, one) for one in under) if paths else state == "offline")
    )
    if not catalogue.exists or (doomed and not confirm([Path(path) for path in doomed])):
        return []
    with writing(folder, on_wait) as writer:
        _forget(writer, doomed, named)
    return [Path(path) for path in doomed]


def _forget(writer: Writer, doomed: Sequence[str], named: Sequence[str]) -> None:
    catalogue, is_doomed = writer.catalogue, set(doomed).__contains__
    files.remove(catalogue, doomed)
    videos.delete(catalogue, [video.id for video in videos.replaced(catalogue) if is_doomed(video.former_path)])
    for path in named:
        scan.forget_roots(catalogue, path)
        files.forget_links(catalogue, path)
    _settle_replaced_videos(writer)
    lines.forget_unused_words(catalogue)
    if doomed:
        writer.log.unlink(missing_ok=True)  # it names files
        forget_the_past(catalogue.folder)
    try:
        compaction.compact(writer)
    except OSError as error:
        raise ShotfindError(
            f"the files are forgotten, but their space could not be reclaimed ({error.strerror}): "
            "free some, then run `shotfind prune`"
        ) from error
    compaction.wipe_free_pages(catalogue)


def _settle_replaced_videos(writer: Writer) -> None:
    """Hand marks, transcripts and on-screen text to the video that a file now holds, where that shows the same.

    An old video stays for as long as it has a mark, or lines that may yet be handed over.
    """
    catalogue = writer.catalogue
    for old in videos.replaced(catalogue):
        left, has_lines = marks.of_video(catalogue, old.id), lines.has_slow_lines(catalogue, old.id)
        if left or has_lines:
            writer.commit()
            new = files.video_at(catalogue, old.former_path)
            if new is None:  # the file's name was not kept
                new = next((one for one in videos.as_long_as(catalogue, old.id) if _alike(writer, old.id, one)), None)
            if new is None or not results.is_decoded(catalogue, new):
                continue
            followed = [mark for mark in left if _alike(writer, old.id, new, mark.start, mark.end)]
            if has_lines and _alike(writer, old.id, new):
                lines.copy_slow_lines(catalogue, old.id, new, videos.duration(catalogue, new))
            marks.hand_over(catalogue, followed, old.id, new)
        videos.delete_unless_marked(catalogue, old.id)
    writer.commit()


def _alike(writer: Writer, old: int, new: int, start: float = 0, end: float = math.inf) -> bool:
    """Whether two videos show the same at the same times: from `start` to `end`, or for as long as both run."""
    from shotfind.engine.descriptors.thumbnail import decode

    old_rows, new_rows = (np.array(videos.rows(writer.catalogue, video), np.int64) for video in (old, new))
    if not (len(old_rows) and len(new_rows)):
        return False
    old_times, new_times = writer.read(TIME, old_rows), writer.read(TIME, new_rows)
    if end < math.inf and old_times[nearest(old_times, end)] > videos.duration(writer.catalogue, new):
        return False
    partners = nearest_each(new_times, old_times)
    shared = np.flatnonzero(np.abs(new_times[partners] - old_times) <= _SAME_TIME)  # the two may be sampled differently
    shared = shared[(shared >= nearest(old_times, start)) & (shared <= nearest(old_times, end))]
    known = KnownFrames(old_times[shared], lambda index: writer.thumbnails(old_rows[shared[[index]]])[0])
    return known.are_shown(
        start, end, lambda times: map(decode, writer.thumbnails(new_rows[nearest_each(new_times, np.array(times))]))
    )
