import os
import signal
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

from shotfind.engine import IndexOptions, Library, ShotfindError
from shotfind.engine.indexing import run
from shotfind.engine.indexing.workers.cluster import ClusterPool, check_address
from shotfind.engine.indexing.workers.pool import WorkerLost
from shotfind.engine.media.sound import sound
from tests.contents import contents
from tests.films import slideshow, write_film
from tests.slides import shown, slide
from tests.sounds import RATE, with_sound

SPOKEN = Path(__file__).parents[1] / "models" / "spoken.ogg"


@pytest.mark.parametrize("address", ["tls://head:8786", "tcp://127.0.0.1:8786", "localhost:8786", "tcp://[::1]:1"])
def test_tls_and_loopback_addresses_are_accepted(address):
    assert check_address(address) is None


@pytest.mark.parametrize(
    "address",
    [
        "tcp://head:8786",
        "head:8786",
        "tcp://0.0.0.0:1",
        "ws://127.0.0.1:1",
        "127.0.0.1.example:1",
        "a@localhost:1",
        ":1",
    ],
)
def test_other_addresses_are_refused(address):
    with pytest.raises(ShotfindError, match="tls:// or a loopback"):
        check_address(address)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    folder = tmp_path_factory.mktemp("dask")
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as started:
        yield started


def test_a_cluster_that_loses_a_worker_builds_the_same_library_as_a_local_run(cluster, films, indexed, tmp_path):
    victims = [next(iter(cluster.workers.values())).pid]

    def kill_midway(progress):
        if progress.stage == "decode" and progress.files_done and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    on_cluster = IndexOptions(model="resnet18", scheduler=cluster.scheduler_address)
    report = Library(tmp_path / "library").index(films, on_cluster, kill_midway)
    assert (victims, report.failed) == ([], {})
    assert contents(tmp_path / "library") == contents(indexed)


def test_a_task_that_hangs_on_a_cluster_is_ended(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("shotfind.engine.indexing.workers.pool.HANG_SECONDS", 1)
    with closing(ClusterPool(cluster.scheduler_address, "cpu", tmp_path / "index.log")) as pool:
        hang = pool.submit(partial(signal.raise_signal, signal.SIGSTOP))
        with pytest.raises(WorkerLost, match="hung"):
            hang.result()


def test_the_gpu_is_looked_for_on_the_workers_and_not_here(cluster, library, monkeypatch):
    monkeypatch.setattr(run, "choose_devices", None)
    options = IndexOptions(scheduler=cluster.scheduler_address, device="cuda:63")
    assert library.index(options=options).unchanged == 3
    with pytest.raises(ShotfindError, match="there is no"):
        library.index(options=replace(options, rebuild=True))


def test_speech_and_subtitles_are_read_on_a_cluster(cluster, tmp_path):
    samples = np.concatenate([chunk.samples[0] for chunk in sound(SPOKEN, RATE, "mono")])
    talk = with_sound(slideshow(tmp_path / "silent.mp4", ["moon"], seconds=5), tmp_path / "talk.mp4", {0: samples})
    talk.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nLanterns\n")
    library = Library(tmp_path / "library")
    library.index(talk, IndexOptions(model="resnet18", speech=True, scheduler=cluster.scheduler_address))
    assert [len(library.search(f'"{words}"')) for words in ("London", "lantern")] == [1, 1]


def test_the_screen_is_read_on_a_cluster(cluster, library, tmp_path):
    film = write_film(tmp_path / "sign.mp4", shown((2, slide((20, 60, "Harbour closed"), size=(320, 180)))))
    library.index(film, IndexOptions(screen_text=True, scheduler=cluster.scheduler_address))
    assert [(line.text, line.start, line.end) for line in library.video(film).lines()] == [("Harbour closed", 0, 2)]
