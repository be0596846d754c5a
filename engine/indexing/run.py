"""One indexing run, from its options to its report.

It first stores what it was asked for, at once, even while another run is at work. It then waits for that run, which
meanwhile takes the new paths first. It works in turns, between which other writers get the library.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.indexing import loop, scan, upkeep
from shotfind.engine.indexing.analyses.descriptors import Signatures
from shotfind.engine.indexing.analyses.key_frames import KeyFrameAnalysis
from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.options import Backlog, Extra, IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.runs import last_workers
from shotfind.engine.indexing.runs.record import Record, put_first, running
from shotfind.engine.indexing.runs.turn import Outcome, Turn
from shotfind.engine.indexing.workers.cluster import ClusterPool
from shotfind.engine.indexing.workers.local import LocalPool
from shotfind.engine.indexing.workers.pool import Pool
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.models.devices import Devices, check_device, choose_devices, cores_to_use
from shotfind.engine.paths import resolve
from shotfind.engine.store import results, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.lock import indexer_lock, is_wanted
from shotfind.engine.store.writer import LOG, Writer, writing

_MAX_LOG_BYTES = 1_000_000


class _GiveWay(Exception):
    """Ends a turn."""


def index(
    folder: Path, paths: Sequence[str | Path], options: IndexOptions, on_progress: Callable[[Progress], None]
) -> IndexReport:
    with accepted(folder, paths, options, on_progress) as roots:
        record = Record.begin(folder, "index", roots, options)
    with record.until_the_end():
        return work(record, on_progress)


@contextmanager
def accepted(
    folder: Path, paths: Sequence[str | Path], options: IndexOptions, on_progress: Callable[[Progress], None]
) -> Iterator[tuple[str, ...]]:
    """Refuses bad input before anything is created, and stores the rest. Gives the paths as the catalogue spells them.

    No other run goes on until the block ends.
    """
    with closing(Catalogue(folder)) as catalogue:
        scan.check_paths(catalogue, paths)
        Recipe().asked_for(options)
    meter = ProgressMeter(on_progress)
    # `auto` cannot be refused, and finding out what it means may take seconds.
    pool, _, _ = _workers(folder, replace(options, device="cpu") if options.device == "auto" else options)
    with closing(pool), writing(folder, meter.wait_for) as writer:
        catalogue = writer.catalogue
        run = Run(writer, pool, meter, _recipe(writer, options, meter))
        _remember(catalogue, options)
        loop.Loop(run, loop.asked_for(catalogue))  # enters what is due
        scan.remember_roots(catalogue, paths, options)
        if options.rebuild:
            results.redo(catalogue, KeyFrameAnalysis.name, videos.all_rows(catalogue))
        writer.commit()
        if paths:  # naming them is later word than what the user was looking at
            put_first(folder, [])
        yield tuple(sorted({*map(resolve, paths)}))


def work(
    record: Record,
    on_progress: Callable[[Progress], None],
    is_copied: Callable[[FoundFile], bool] = lambda _: True,
    is_asked_for: bool = True,
) -> IndexReport:
    """Does what an accepted run has to. A new file is left for later unless it `is_copied`, or another run names it.

    Only work that `is_asked_for` by the user tries again a named file that has been given up.
    """
    folder, outcome = record.folder, Outcome()

    def show(progress: Progress) -> None:
        record.show(progress)
        on_progress(progress)

    def wait_for(who: str) -> None:
        meter.wait_for(who)
        record.check()

    def check() -> None:
        record.check()
        if is_wanted(folder):
            raise _GiveWay

    meter, is_done = ProgressMeter(show), False
    with indexer_lock(folder, wait_for):
        while not is_done:
            if record.run.kind == "rescan":  # nobody has chosen for it, so it follows each later choice
                with closing(Catalogue(folder)) as catalogue:
                    record.run = replace(record.run, options=last_workers.applied_to(record.run.options, catalogue))
            pool, devices, jobs = _workers(folder, record.run.options)
            # The pool is closed twice, since no worker may still be writing when the spool is swept.
            with closing(pool), suppress(_GiveWay), writing(folder, wait_for, gives_way=True) as writer, closing(pool):
                _shorten_log(writer.log)
                meter.enter("scan")
                if devices.warning:
                    meter.warn(devices.warning)
                waiting = [other for other in running(folder) if other.kind == "index" and other.id != record.run.id]
                is_rebuild = any(one.options.rebuild for one in (record.run, *waiting))
                on_gpu = devices.names != ("cpu",)
                run = Run(writer, pool, meter, Recipe.of(writer.catalogue), is_rebuild, on_gpu, jobs, check)
                named_since = [other.paths for other in reversed(waiting)]
                Turn(run, outcome, is_copied, is_asked_for).take(record.run.paths, named_since)
                upkeep.tidy_up(run)
                is_done = True
    report = outcome.report(meter, folder / LOG)
    record.sum_up(report)
    meter.enter("done")
    return report


def retune(folder: Path, parameters: SignatureParameters) -> None:
    pool = LocalPool(cores_to_use(), ["cpu"], folder / LOG)
    with writing(folder, lambda _: None) as writer, closing(pool):
        recipe = replace(Recipe.of(writer.catalogue), signature=parameters)
        retuning = loop.Loop(Run(writer, pool, ProgressMeter(lambda _: None), recipe), [Signatures()])
        retuning.run_all()
        for error in retuning.failures.values():
            raise error


def backlogs(catalogue: Catalogue) -> dict[Extra, Backlog]:
    found, cores = {}, cores_to_use()
    for analysis in loop.ANALYSES:
        if analysis.option:
            count, seconds = results.lacking(catalogue, analysis.name)
            is_on = catalogue.setting(analysis.option, False)
            found[analysis.option] = Backlog(is_on, count, seconds, seconds * analysis.pace(catalogue) / cores)
    return found


def _workers(folder: Path, options: IndexOptions) -> tuple[Pool, Devices, int]:
    """With the cores that a model gets. No process starts before the first task."""
    if options.scheduler:  # the GPUs are the workers', not this machine's
        check_device(options.device)
        devices = Devices(("cpu" if options.device == "auto" else options.device,))
        return ClusterPool(options.scheduler, devices.names[0], folder / LOG), devices, 1
    devices, jobs = choose_devices(options.device), cores_to_use(options.jobs)
    return LocalPool(jobs, devices.names, folder / LOG), devices, jobs


def _remember(catalogue: Catalogue, options: IndexOptions) -> None:
    """Stores the options that hold for later runs too."""
    last_workers.remember(catalogue, options)
    if options.speech_model:
        options = replace(options, speech=options.speech is not False)
    for name in (*get_args(Extra), "speech_model"):
        if (given := getattr(options, name)) is not None:
            catalogue.set(name, given)


def _recipe(writer: Writer, options: IndexOptions, meter: ProgressMeter) -> Recipe:
    old = Recipe.of(writer.catalogue)
    new = old.asked_for(options)
    if not options.rebuild and (writer.rows or any(other.is_indexing for other in running(writer.catalogue.folder))):
        old.refuse_change_to(new)
    if writer.rows and new.model != old.model:  # better to learn now, and not after decoding, that it cannot be had
        new = replace(new, model=new.model.pinned(meter.downloading))
    return new


def _shorten_log(log: Path) -> None:
    with suppress(FileNotFoundError):
        if log.stat().st_size > _MAX_LOG_BYTES:
            log.write_bytes(log.read_bytes()[-_MAX_LOG_BYTES // 2 :].partition(b"\n")[2])
