import os
import signal

import pytest
from distributed import LocalCluster

from shotfind.engine import IndexOptions, Library, ShotfindError
from shotfind.engine.indexing.workers.cluster import check_address
from tests.contents import contents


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


def test_a_cluster_that_loses_a_worker_builds_the_same_library_as_a_local_run(films, indexed, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path / "dask", **options) as cluster:
        victims = [next(iter(cluster.workers.values())).pid]

        def kill_midway(progress):
            if progress.stage == "decode" and progress.files_done and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        on_cluster = IndexOptions(model="resnet18", scheduler=cluster.scheduler_address)
        report = Library(tmp_path / "library").index(films, on_cluster, kill_midway)
    assert (victims, report.failed) == ([], {})
    assert contents(tmp_path / "library") == contents(indexed)
