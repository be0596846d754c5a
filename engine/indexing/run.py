"""One indexing run, from its options to its report: scan, identify, analyse, tidy up."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.indexing import loop, scan, upkeep
from shotfind.engine.indexing.analyses.descriptors import Signatures
from shotfind.engine.indexing.analyses.key_frames import KeyFrameAnalysis
from shotfind.engine.indexing.analyses.subtitles import SubtitleFiles
from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.identity import FileChanged, FileMatcher, Identity, identify
from shotfind.engine.indexing.options import Backlog, Extra, IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.cluster import ClusterPool
from shotfind.engine.indexing.workers.local import LocalPool, write_log
from shotfind.engine.indexing.workers.pool import Pool
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.models.devices import Devices, allowed_cores, check_device, choose_devices
from shotfind.engine.store import files, results, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.writer import LOG, Writer, writing

_MAX_LOG_BYTES = 1_000_000
_DEFAULT_JOBS = 16  # at most: the machine may be shared


def index(
    folder: Path, paths: Sequence[str | Path], options: IndexOptions, on_progress: Callable[[Progress], None]
) -> IndexReport:
    with closing(Catalogue(folder)) as catalogue:  # bad input is refused before anything is created
        roots = scan.roots_to_scan(catalogue, paths, options.rebuild)
        Recipe().asked_for(options)
    meter, jobs = ProgressMeter(on_progress), min(options.jobs or _DEFAULT_JOBS, allowed_cores())
    pool: Pool
    if options.scheduler:  # the GPUs are the workers', not this machine's
        check_device(options.device)
        devices, jobs = Devices(("cpu" if options.device == "auto" else options.device,)), 1
        pool = ClusterPool(options.scheduler, devices.names[0], folder / LOG)
    else:
        devices = choose_devices(options.device)
        pool = LocalPool(jobs, devices.names, folder / LOG)
    with ExitStack() as stack:
        stack.callback(pool.close)
        writer = stack.enter_context(writing(folder, lambda who: meter.enter("waiting", f"waiting for {who}")))
        stack.callback(pool.close)  # no worker may still be writing when the spool is swept
        _shorten_log(writer.log)
        meter.enter("scan")
        run = Run(
            writer, pool, meter, _recipe(writer, options, meter), options.rebuild, devices.names != ("cpu",), jobs
        )
        if devices.warning:
            meter.warn(devices.warning)
        report = _Indexing(run, _remembered(writer.catalogue, options)).of(paths, roots)
        upkeep.tidy_up(run)
    meter.enter("done")
    return replace(report, notes=tuple(dict.fromkeys(run.notes)))


def retune(folder: Path, parameters: SignatureParameters) -> None:
    pool = LocalPool(min(_DEFAULT_JOBS, allowed_cores()), ["cpu"], folder / LOG)
    with writing(folder) as writer, closing(pool):
        recipe = replace(Recipe.from_json(writer.catalogue.setting("recipe", {})), signature=parameters)
        retuning = loop.Loop(Run(writer, pool, ProgressMeter(lambda _: None), recipe), [Signatures()])
        retuning.run_all()
        for error in retuning.failures.values():
            raise error


def backlogs(catalogue: Catalogue) -> dict[Extra, Backlog]:
    found, cores = {}, min(_DEFAULT_JOBS, allowed_cores())
    for analysis in loop.ANALYSES:
        if analysis.option:
            count, seconds = results.lacking(catalogue, analysis.name)
            is_on = catalogue.setting(analysis.option, False)
            found[analysis.option] = Backlog(is_on, count, seconds, seconds * analysis.pace(catalogue) / cores)
    return found


def _remembered(catalogue: Catalogue, options: IndexOptions) -> IndexOptions:
    """Stores the options that hold for later runs too, and fills in those that were left out."""
    if options.speech_model:
        options = replace(options, speech=options.speech is not False)
    for name in (*get_args(Extra), "speech_model"):
        if (given := getattr(options, name)) is not None:
            catalogue.set(name, given)
    return replace(options, **{name: catalogue.setting(name) for name in get_args(Extra)})


def _recipe(writer: Writer, options: IndexOptions, meter: ProgressMeter) -> Recipe:
    old = Recipe.from_json(writer.catalogue.setting("recipe", {}))
    new = old.asked_for(options)
    if writer.rows and not options.rebuild:
        old.refuse_change_to(new)
    if writer.rows and new.model != old.model:  # better to learn now, and not after decoding, that it cannot be had
        new = replace(new, model=new.model.pinned(meter.downloading))
    return new


def _shorten_log(log: Path) -> None:
    with suppress(FileNotFoundError):
        if log.stat().st_size > _MAX_LOG_BYTES:
            log.write_bytes(log.read_bytes()[-_MAX_LOG_BYTES // 2 :].partition(b"\n")[2])


class _Indexing:
    """Feeds the loop with the videos that a scan finds, and reports on their files."""

    def __init__(self, run: Run, options: IndexOptions) -> None:
        self._run, self._options, self._catalogue = run, options, run.writer.catalogue
        self._loop = loop.Loop(run, [analysis for analysis in loop.ANALYSES if analysis.is_asked_for(options)])
        self._key_frames = next(analysis for analysis in run.analyses if isinstance(analysis, KeyFrameAnalysis))
        self._to_decode: set[int] = set()  # videos
        self._recognised: dict[str, int] = {}  # files whose video needed no decoding on their account
        self._unread: dict[str, Exception] = {}

    def of(self, paths: Sequence[str | Path], roots: Sequence[str]) -> IndexReport:
        run, meter, rebuild = self._run, self._run.meter, self._options.rebuild
        scan.remember_roots(self._catalogue, paths, self._options)
        if rebuild:
            results.redo(self._catalogue, KeyFrameAnalysis.name, videos.all_rows(self._catalogue))
        run.writer.commit()
        scanned = scan.scan(self._catalogue, roots, rebuild, run.notes.append)
        run.writer.commit()
        run.files = scanned.known
        self._to_decode = {video.id for video in self._loop.due(self._key_frames)}
        sizes = [run.files[video][0].size for video in self._to_decode] + [file.size for file, _ in scanned.to_identify]
        meter.files_total, meter.bytes_total, meter.rows_before = len(sizes), sum(sizes), run.writer.rows
        meter.pictures_waiting = videos.spooled_pictures(self._catalogue)
        meter.picture_seconds = 0 if run.on_gpu else run.recipe.model.core_seconds / run.cores
        for analysis in (one for one in run.analyses if one.option):
            meter.extra_pace[analysis.stage] = analysis.pace(self._catalogue) / run.cores
            meter.extra_footage[analysis.stage] = sum(
                video.duration - video.until for video in self._loop.due(analysis)
            )
        self._loop.run_all(self._identified(scanned.to_identify) if scanned.to_identify else None)
        return self._report(scanned.found)

    def _identified(self, changed: Sequence[tuple[FoundFile, bytes | None]]) -> Iterator[results.Due]:
        """Reads the files, and yields those of their videos that have to be decoded."""
        run, catalogue, matcher = self._run, self._catalogue, FileMatcher(self._catalogue)
        for (file, _), identity in run.in_order(changed, lambda pair: partial(identify, *pair)):
            if not isinstance(identity, Identity):
                assert identity
                self._unread[file.path] = identity
                if not isinstance(identity, FileChanged):
                    files.fail(catalogue, file.path, loop.reason(identity))
                run.meter.pass_over(file.size)
                continue
            video = matcher.enter(file, identity)
            run.files.setdefault(video, []).append(file)
            results.try_again(catalogue, [video])
            results.redo(catalogue, SubtitleFiles.name, [video])
            if video not in self._to_decode and (due := self._loop.due(self._key_frames, video)):
                self._to_decode.add(video)
                yield from due
            else:
                self._recognised |= {file.path: video} if identity.fingerprint else {}
                run.meter.pass_over(file.size)

    def _report(self, found: int) -> IndexReport:
        run, log = self._run, self._run.writer.log
        errors = self._unread.copy()
        for video, error in self._loop.failures.items():
            errors |= dict.fromkeys(files.inodes(self._catalogue, video), error)
        failed = {
            Path(path): loop.reason(error) for path, error in errors.items() if not isinstance(error, FileChanged)
        }
        for path, reason in failed.items():
            write_log(log, f"{path}: {reason}")
        run.notes += [str(error) for error in errors.values() if isinstance(error, FileChanged)]
        decoded = {run.files[video][0].path: videos.damage(self._catalogue, video) for video in self._loop.decoded}
        damaged = {Path(path): damage for path, damage in sorted(decoded.items()) if damage}
        recognised = self._recognised.keys() - errors.keys()
        unchanged = max(found - len({*decoded, *recognised, *errors}), 0)
        extras = {
            analysis.option: (finished, run.meter.footage(analysis.stage))
            for analysis in run.analyses
            if analysis.option and (finished := self._loop.finished[analysis.name])
        }
        seconds = run.meter.footage("decode")
        return IndexReport(len(decoded), len(recognised), unchanged, seconds, failed, damaged, (), extras)
