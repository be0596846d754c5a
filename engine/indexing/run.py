"""One indexing run: scan, pixels, subtitles, model, speech."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from shotfind.engine.indexing import rebuild, roots, words_pass
from shotfind.engine.indexing.cluster import ClusterPool
from shotfind.engine.indexing.meter import Meter
from shotfind.engine.indexing.model_pass import ModelPass
from shotfind.engine.indexing.options import IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.pool import ProcessPool
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.scan import scan
from shotfind.engine.indexing.tally import Tally
from shotfind.engine.models.devices import allowed_cores, choose_devices
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.writer import Writer, writing

_DEFAULT_JOBS = 16  # at most: the machine may be shared


def index(
    folder: Path, paths: Sequence[str | Path], options: IndexOptions, on_progress: Callable[[Progress], None]
) -> IndexReport:
    with closing(Catalogue(folder)) as catalogue:  # bad input is refused before anything is created
        places = roots.roots_to_scan(catalogue, paths, options.rebuild)
        Recipe().asked_for(options)
    devices, warning = choose_devices("cpu" if options.scheduler and options.device == "auto" else options.device)
    jobs = min(options.jobs or _DEFAULT_JOBS, allowed_cores())
    meter, tally = Meter(on_progress), Tally()
    tally.notes += [warning] if warning else []
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(ClusterPool(options.scheduler))) if options.scheduler else None
        writer = stack.enter_context(writing(folder, lambda who: meter.enter("waiting", f"waiting for {who}")))
        meter.rows_before = writer.length()
        meter.enter("scan")
        recipe = _settle_recipe(writer, options, meter)
        roots.remember(writer.catalogue, paths, options)
        writer.commit()
        found, due = scan(writer.catalogue, places, tally)
        writer.commit()

        model = stack.enter_context(closing(ModelPass(writer, recipe, devices, jobs, cluster, meter)))
        if due:
            from shotfind.engine.indexing.pixel_pass import PixelPass  # loads the decoder

            gpus = [int(device.removeprefix("cuda:")) for device in devices if device.startswith("cuda")]
            with closing(ProcessPool(jobs, gpus)) as local:
                for _ in PixelPass(writer, cluster or local, recipe, devices[0] != "cpu", meter, tally).run(due):
                    model.take_turn()
        words_pass.read_sidecars(writer, found, tally)
        model.drain()
        if options.speech:
            words_pass.transcribe(writer, found, devices[0], meter, tally)
    meter.enter("done")
    counts = tally.decoded, tally.recognised, len(found) - len(due)
    return IndexReport(*counts, meter.footage("decode"), tally.failed, tally.partial, tuple(tally.notes))


def _settle_recipe(writer: Writer, options: IndexOptions, meter: Meter) -> Recipe:
    stored = writer.catalogue.setting("recipe", {})
    old = Recipe.from_json(stored)
    new = old.asked_for(options)
    if options.rebuild:
        if new.model != old.model:  # the old embeddings go only once the new model is at hand
            new.model.graphs(meter.downloading)
        rebuild.start_over(writer, old, new)
    elif writer.columns:
        old.refuse_change_to(new)
    if new.to_json() != stored:
        writer.catalogue.set("recipe", new.to_json())
    return new
