"""Indexing is one loop: in order of usefulness, run each analysis on the videos that lack it.

Resuming, retrying, back-filling a new analysis, retuning and a change of model are all this loop.
"""

from __future__ import annotations

import math
import shutil
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError, UnreadableVideo, reason
from shotfind.engine.indexing import word_forms
from shotfind.engine.indexing.analyses.descriptors import Descriptors, Signatures
from shotfind.engine.indexing.analyses.embeddings import GPU_BATCH, Embeddings, MissingZones, RefinedEmbeddings
from shotfind.engine.indexing.analyses.key_frames import KeyFrameAnalysis
from shotfind.engine.indexing.analyses.screen_text import ScreenText
from shotfind.engine.indexing.analyses.speech import Speech
from shotfind.engine.indexing.analyses.subtitles import EmbeddedSubtitles, SubtitleFiles
from shotfind.engine.indexing.analyses.titles import Titles
from shotfind.engine.indexing.analysis import Analysis, Run, Task
from shotfind.engine.indexing.decoding import digests
from shotfind.engine.indexing.identity import FileChanged, ReadFailed
from shotfind.engine.indexing.options import Stage
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import WorkerLost
from shotfind.engine.store import results, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import WITH_KEY_FRAMES
from shotfind.engine.store.results import MAX_TRIES, Due

ANALYSES: tuple[Analysis, ...] = (
    KeyFrameAnalysis(),
    EmbeddedSubtitles(),
    SubtitleFiles(),
    Titles(),
    Signatures(),
    Descriptors(),
    Embeddings(),
    RefinedEmbeddings(),
    MissingZones(),
    Speech(),
    ScreenText(),
)
# On a CPU, decoding goes first until the pictures that wait for the model take a tenth of the free disk, within these.
SPOOL_BYTES = 4e9, 20e9
_BYTES_A_PICTURE = 40_000
_TO_SEARCHABLE = "decode", "model"  # the stages after which every shot answers text
_ABOUT_ONE_VIDEO = UnreadableVideo, ReadFailed, FileChanged, WorkerLost  # any other ShotfindError ends the run
Arriving = Callable[[], Iterator[Due] | None]  # videos to decode that become known on the way, as their files are read


class Group(NamedTuple):
    """Some of the library's videos."""

    holds: Callable[[int], bool]
    arriving: Arriving


class _NewOrder(Exception):
    """Other videos have to go first."""


class Loop:
    def __init__(self, run: Run, analyses: Iterable[Analysis]) -> None:
        self.run = run
        self.finished: dict[Analysis, set[int]] = {}  # videos
        self.failures: dict[int, Exception] = {}  # by video: the first
        self._failed: set[tuple[str, int]] = set()
        self._catalogue = run.writer.catalogue
        room = min(max(shutil.disk_usage(run.writer.spool).free / 10, SPOOL_BYTES[0]), SPOOL_BYTES[1])
        self._spool_limit = GPU_BATCH if run.on_gpu else room / _BYTES_A_PICTURE
        names = Counter(column.name for analysis in ANALYSES for column in analysis.columns(run.recipe))
        if clashes := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"two analyses have a column named {clashes[0]}")
        for analysis in analyses:
            self._register(analysis)
        results.require(self._catalogue, [analysis.name for analysis in ANALYSES if not analysis.option])

    def due(self, analysis: Analysis, video: int | None = None) -> list[Due]:
        """The videos that it can work on in this run."""
        numbers = {one.name: number for one, number in self.run.analyses.items()}
        workable = _workable(self._catalogue, analysis, numbers, self.run.files, video)
        return [due for due in workable if (analysis.name, due.id) not in self._failed]

    def run_all(
        self,
        first: Sequence[Group] = (),
        arriving: Arriving = lambda: None,
        has_new_order: Callable[[], bool] = lambda: False,
    ) -> bool:
        """Each of the `first` groups is made searchable before the next begins, and leads in the later stages.

        Returns whether all is done. It returns early, with nothing lost, once it `has_new_order`.
        """
        analyses, everything = list(self.run.analyses), Group(lambda _: True, arriving)
        early = [(analysis, group) for group in first for analysis in analyses if analysis.stage in _TO_SEARCHABLE]
        try:
            for analysis, group in [*early, *((analysis, everything) for analysis in analyses)]:
                self._run(analysis, group, first, has_new_order)
        except _NewOrder:
            return False
        return True

    def _run(self, analysis: Analysis, group: Group, first: Sequence[Group], has_new_order: Callable[[], bool]) -> None:
        self._register(analysis)
        due = [video for video in self.due(analysis) if group.holds(video.id)]
        due.sort(key=lambda video: [not one.holds(video.id) for one in first])
        if analysis.output == "key-frames" and ((arriving := group.arriving()) or due):
            # A half-decoded video can go on only while its rows are the last, so that one is first.
            due.sort(key=lambda video: not video.until or video.first_row + video.key_frames < self.run.writer.rows)
            for _ in self._steps(analysis, due, arriving or (), has_new_order):
                self._relieve_spool()
        elif due:
            if analysis.stage != "decode":  # it may take days, and the words so far need not wait for it
                word_forms.add_missing(self.run)
            for _ in self._steps(analysis, due, (), has_new_order):
                pass
        if analysis.output == "key-frames":
            to_decode = {video.id for video in self.due(analysis)}
            digests.complete(self.run, lambda video, _: video not in to_decode)
        results.drop_replaced_versions(self._catalogue, self.run.analyses[analysis])
        self.run.writer.close_dropped_columns()
        self.run.writer.commit()

    def _steps(
        self,
        analysis: Analysis,
        due: list[Due],
        arriving: Iterable[Due] = (),
        has_new_order: Callable[[], bool] = lambda: False,
        stage: Stage | None = None,
    ) -> Iterator[None]:
        """Yields after each task that it has stored."""
        run, is_cut_short = self.run, False

        def until_reordered(tasks: Iterator[Task]) -> Iterator[Task]:
            """A video that is being decoded is finished first, or it would have to begin again."""
            nonlocal is_cut_short
            last: Mapping[int, float] = {}
            for task in tasks:
                may_pause = analysis.output != "key-frames" or bool(task.reaches.keys() - last.keys())
                if is_cut_short := may_pause and has_new_order():
                    return
                last = task.reaches
                yield task

        run.writer.commit()
        run.check()
        analysis.prepare(run, due)
        self._register(analysis)  # preparing may have fixed a part of the recipe
        if analysis.option:
            run.meter.files_done, run.meter.files_total = 0, len(due)
            run.meter.expect_footage(analysis.stage, sum(video.duration - video.until for video in due))
        run.meter.enter(stage or analysis.stage)
        tasks = until_reordered(analysis.tasks(run, chain(due, arriving)))
        for task, result in run.in_order(tasks, lambda task: task.work, analysis.runs_model):
            try:
                if isinstance(result, Exception):
                    self._fail(analysis, task, result)
                    task.salvage(result)
                else:
                    task.store(result)
            except _ABOUT_ONE_VIDEO as error:
                self._fail(analysis, task, error)
            for video, until in task.reaches.items():
                if (analysis.name, video) not in self._failed:
                    results.advance(self._catalogue, run.analyses[analysis], video, until)
                    if until == math.inf:
                        self.finished.setdefault(analysis, set()).add(video)
            if warning := run.pool.take_warning():
                run.meter.warn(warning)
            yield
        run.writer.commit()
        if is_cut_short:
            raise _NewOrder

    def _register(self, analysis: Analysis) -> None:
        writer, version = self.run.writer, analysis.version_in(self._catalogue, self.run.recipe)
        self._catalogue.set("recipe", self.run.recipe.to_json())
        number = results.register(self._catalogue, analysis.name, version, analysis.output, not analysis.option)
        self.run.analyses[analysis] = number
        writer.close_dropped_columns()
        writer.add_columns(
            number if analysis.output == "columns" else WITH_KEY_FRAMES, analysis.columns(self.run.recipe)
        )

    def _fail(self, analysis: Analysis, task: Task, error: Exception) -> None:
        """A file that is unreadable waits until it changes. After other failures, the next run tries again."""
        if isinstance(error, ShotfindError) and not isinstance(error, _ABOUT_ONE_VIDEO):
            self.run.writer.commit()
            raise error  # about the model or the machine, so every video would fail
        for video in task.reaches:
            if (analysis.name, video) not in self._failed:
                self._failed.add((analysis.name, video))
                self.failures.setdefault(video, error)
                if not isinstance(error, FileChanged):
                    for_good = isinstance(error, UnreadableVideo)
                    results.fail(self._catalogue, self.run.analyses[analysis], video, reason(error), for_good)

    def _relieve_spool(self) -> None:
        """Between spans, a GPU takes each full batch. A CPU leaves its cores to decoding while it can."""
        run = self.run
        if run.meter.pictures_waiting >= self._spool_limit:
            for analysis in run.analyses:
                if analysis.output == "columns" and analysis.runs_model:
                    self._register(analysis)
                    spooled = [due for video in videos.in_spool(self._catalogue) for due in self.due(analysis, video)]
                    for _ in self._steps(analysis, spooled, stage="model"):
                        pass
            run.meter.pictures_waiting = 0
            run.meter.enter("decode")


def asked_for(catalogue: Catalogue) -> list[Analysis]:
    return [analysis for analysis in ANALYSES if not analysis.option or catalogue.setting(analysis.option)]


def outdated(catalogue: Catalogue) -> list[str]:
    """The analyses that shotfind has gained or changed since the library's last run. Every video lacks them."""
    recipe = Recipe.of(catalogue)
    return [
        analysis.name
        for analysis in asked_for(catalogue)
        if not results.is_newest(catalogue, analysis.name, analysis.version_in(catalogue, recipe))
    ]


def has_work(catalogue: Catalogue, at_hand: Container[int]) -> bool:
    """Whether a run would get further, given the files of the videos `at_hand`. What keeps failing does not count."""
    numbers = results.newest(catalogue)
    return bool(outdated(catalogue)) or any(
        due.tries < MAX_TRIES for one in asked_for(catalogue) for due in _workable(catalogue, one, numbers, at_hand)
    )


def _workable(
    catalogue: Catalogue,
    analysis: Analysis,
    numbers: Mapping[str, int],
    at_hand: Container[int],
    video: int | None = None,
) -> list[Due]:
    """`numbers` are the ids of the analyses, by name."""
    earlier = [number for name, number in numbers.items() if name == analysis.follows]
    not_ready = {due.id for number in earlier for due in results.due(catalogue, number, video)}
    return [
        due
        for due in results.due(catalogue, numbers[analysis.name], video)
        if (due.key_frames or analysis.output == "key-frames") and due.id not in not_ready
        if not analysis.reads_file or (due.id in at_hand and due.tries < MAX_TRIES)
    ]
