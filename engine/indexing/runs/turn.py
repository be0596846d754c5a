"""A run's turn with the library: it scans, feeds the loop with the videos that it finds, and notes what comes of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from shotfind.engine.errors import reason
from shotfind.engine.indexing import loop, scan
from shotfind.engine.indexing.analyses.embeddings import count_without_zones
from shotfind.engine.indexing.analyses.key_frames import KeyFrameAnalysis
from shotfind.engine.indexing.analyses.subtitles import SubtitleFiles
from shotfind.engine.indexing.analysis import Analysis, Run
from shotfind.engine.indexing.decoding import digests
from shotfind.engine.indexing.identity import FileChanged, FileMatcher, Identity, Traits, identify
from shotfind.engine.indexing.options import IndexReport
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.engine.indexing.runs.record import first_paths
from shotfind.engine.indexing.workers.local import write_log
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store import contents, files, results, videos
from shotfind.engine.store.results import Due


@dataclass
class Outcome:
    """Of all of a run's turns."""

    found: int = 0  # files
    decoded: dict[str, str | None] = field(default_factory=dict)  # by a file of each video: its damage
    recognised: set[str] = field(default_factory=set)  # files whose video needed no decoding on their account
    errors: dict[str, Exception] = field(default_factory=dict)  # by file
    read: set[int] = field(default_factory=set)  # videos that were decoded, or that a new file holds
    finished: dict[Analysis, set[int]] = field(default_factory=dict)  # videos
    notes: list[str] = field(default_factory=list)

    def report(self, meter: ProgressMeter, log: Path) -> IndexReport:
        changed = {path: str(error) for path, error in self.errors.items() if isinstance(error, FileChanged)}
        failed = {Path(path): reason(error) for path, error in self.errors.items() if path not in changed}
        for path, why in failed.items():
            write_log(log, f"{path}: {why}")
        recognised = self.recognised - self.errors.keys()
        filled = {one.name: done - self.read for one, done in self.finished.items() if not one.option}
        return IndexReport(
            decoded=len(self.decoded),
            recognised=len(recognised),
            unchanged=max(self.found - len({*self.decoded, *recognised, *self.errors}), 0),
            seconds=meter.footage("decode"),
            failed=failed,
            partial={Path(path): damage for path, damage in sorted(self.decoded.items()) if damage},
            notes=tuple(dict.fromkeys([*self.notes, *changed.values()])),
            extras={
                one.option: (len(done), meter.footage(one.stage)) for one, done in self.finished.items() if one.option
            },
            updated={name: len(done) for name, done in filled.items() if done},
        )


class Turn:
    def __init__(self, run: Run, outcome: Outcome, is_copied: Callable[[FoundFile], bool], is_asked_for: bool) -> None:
        self._run, self._outcome, self._is_copied, self._is_asked_for = run, outcome, is_copied, is_asked_for
        self._catalogue, run.notes = run.writer.catalogue, outcome.notes
        self._loop = loop.Loop(run, loop.asked_for(self._catalogue))
        self._key_frames = next(analysis for analysis in run.analyses if isinstance(analysis, KeyFrameAnalysis))
        self._matcher = FileMatcher(self._catalogue)
        self._unread: dict[FoundFile, Traits | None] = {}  # as `Scan.to_identify`
        self._new_sizes: set[int] = set()  # that one unread file has, and no video
        self._to_decode: set[int] = set()  # videos
        self._looked_at: tuple[str, ...] = ()

    def take(self, paths: Sequence[str], named_since: Sequence[Sequence[str]]) -> None:
        """`named_since` are the paths of the runs that wait for this one, newest first."""
        self._scan(paths, named_since)
        self._measure()
        try:
            is_done = False
            while not is_done:
                self._looked_at = first_paths(self._catalogue.folder)
                first = [self._group(some) for some in (self._looked_at, *named_since, paths) if some]
                is_done = self._loop.run_all(first, self._arriving, self._has_new_order)
        finally:
            self._note_outcome()

    def _scan(self, paths: Sequence[str], named_since: Sequence[Sequence[str]]) -> None:
        run, catalogue = self._run, self._catalogue
        run.writer.commit()
        asked = [()] if run.is_rebuild else [paths, *named_since]
        roots = {root for some in asked for root in scan.current_roots(catalogue, some)}
        named = roots if self._is_asked_for else {path for some in named_since for path in some}
        scanned = scan.scan(catalogue, sorted(roots), lambda path: run.is_rebuild or path in named, run.notes.append)
        scan.store(catalogue, scanned)
        run.writer.commit()
        run.files, self._outcome.found = scanned.known, scanned.found
        is_named = self._inside([path for some in named_since for path in some])
        self._unread = {
            file: traits for file, traits in scanned.to_identify if self._is_copied(file) or is_named(file.path)
        }
        sizes, known_sizes = Counter(file.size for file in self._unread), contents.sizes(catalogue)
        self._new_sizes = {size for size, count in sizes.items() if count == 1 and size not in known_sizes}
        digests.complete(run, lambda _, file: file.size in sizes)  # an unread file may be a copy of these
        self._to_decode = {video.id for video in self._loop.due(self._key_frames)}

    def _measure(self) -> None:
        run, meter = self._run, self._run.meter
        to_read = [*(run.files[video][0] for video in self._to_decode), *self._unread]
        meter.expect([file.size for file in to_read], run.writer.rows)
        meter.pictures_waiting = videos.spooled_pictures(self._catalogue)
        meter.pictures_without_zones = count_without_zones(run)
        meter.upgrading = bool(meter.pictures_without_zones)
        meter.picture_seconds = None if run.on_gpu else run.recipe.model.core_seconds / run.cores
        for analysis in (one for one in run.analyses if one.option):
            meter.extra_pace[analysis.stage] = analysis.pace(self._catalogue) / run.cores
            meter.expect_footage(analysis.stage, sum(due.duration - due.until for due in self._loop.due(analysis)))

    def _inside(self, paths: Sequence[str]) -> Callable[[str], bool]:
        linked = set(files.with_linked(self._catalogue, paths))
        folders = tuple(f"{path.rstrip('/')}/" for path in linked if Path(path).is_dir())
        return lambda path: path in linked or path.startswith(folders)

    def _group(self, paths: Sequence[str]) -> loop.Group:
        has, found = self._inside(paths), self._run.files
        return loop.Group(
            lambda video: any(has(file.path) for file in found.get(video, ())), partial(self._arriving, has)
        )

    def _arriving(self, has: Callable[[str], bool] = lambda _: True) -> Iterator[Due] | None:
        unread = [file for file in self._unread if has(file.path)]
        return self._identified(unread) if unread else None

    def _has_new_order(self) -> bool:
        """Whether the user has turned to something that has work left."""
        before, self._looked_at = self._looked_at, first_paths(self._catalogue.folder)
        if self._looked_at == before:
            return False
        group = self._group(self._looked_at)
        held = filter(group.holds, self._run.files)
        return bool(group.arriving()) or any(self._loop.due(one, video) for video in held for one in self._run.analyses)

    def _identified(self, unread: Sequence[FoundFile]) -> Iterator[Due]:
        """Reads the files, and yields those of their videos that have to be decoded."""
        run, catalogue, outcome = self._run, self._catalogue, self._outcome
        for file, identity in run.in_order(unread, self._identifying):
            del self._unread[file]
            if not isinstance(identity, Identity):
                assert identity
                outcome.errors[file.path] = identity
                if not isinstance(identity, FileChanged):
                    files.fail(catalogue, file, reason(identity))
                run.meter.pass_over(file.size)
                continue
            video = self._matcher.enter(file, identity)
            outcome.read.add(video)
            outcome.errors.pop(file.path, None)
            run.files.setdefault(video, []).append(file)
            results.try_again(catalogue, [video])
            results.redo(catalogue, SubtitleFiles.name, [video])
            if video not in self._to_decode and (due := self._loop.due(self._key_frames, video)):
                self._to_decode.add(video)
                yield from due
            else:
                outcome.recognised |= {file.path} if identity.fingerprint else set()
                run.meter.pass_over(file.size)

    def _identifying(self, file: FoundFile) -> Callable[[], Identity]:
        return partial(identify, file, self._unread[file], file.size in self._new_sizes)

    def _note_outcome(self) -> None:
        outcome, catalogue = self._outcome, self._catalogue
        for video, error in self._loop.failures.items():
            outcome.errors |= dict.fromkeys(files.inodes(catalogue, video), error)
        for analysis, done in self._loop.finished.items():
            outcome.finished.setdefault(analysis, set()).update(done)
        for video in self._loop.finished.get(self._key_frames, ()):
            outcome.decoded[self._run.files[video][0].path] = videos.damage(catalogue, video)
            outcome.read.add(video)
