import gc
import os
import shutil
import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import settings

# As in the indexer's workers. Tests run side by side, and idle threads of these libraries spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1", OMP_WAIT_POLICY="passive")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# Each photo is on show for three seconds.
FILMS = {
    "home.mp4": ["chelsea", "coffee", "brick"],
    "space.mp4": ["astronaut", "rocket", "hubble_deep_field"],
    "trips/garden.mp4": ["grass", "rocket", "chelsea", "gravel"],
}


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test may touch the library or the settings of whoever runs it."""
    monkeypatch.setenv("SHOTFIND_LIBRARY", str(tmp_path / "default-library"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture(autouse=True)
def earlier_apps_freed():
    """An app that has ended holds its library's columns open until it is collected, and CI allows 256 files."""
    for thread in threading.enumerate():
        thread._stderr = sys.__stderr__  # a thread that began under an app keeps that app's stand-in, and so the app
    if len(os.listdir("/dev/fd")) > 80:
        gc.collect()


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    from tests.films import slideshow

    folder = tmp_path_factory.mktemp("films")
    for name, photos in FILMS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        slideshow(folder / name, photos, seconds=3)
    return folder


@pytest.fixture(scope="session")
def indexed(films, tmp_path_factory):
    """The folder of a resnet18 library of `films`. Tests that change a library use `library`."""
    from shotfind.engine import IndexOptions, Library

    folder = tmp_path_factory.mktemp("indexed") / "library"
    Library(folder).index([films], IndexOptions(model="resnet18"))
    return folder


@pytest.fixture
def library(indexed, tmp_path):
    from shotfind.engine import Library

    return Library(shutil.copytree(indexed, tmp_path / "library"))


@pytest.fixture
def pool(monkeypatch):
    """Index in threads, which is quicker. The pool's `tasks` are those of the latest run that had any."""
    from tests.indexing.pools import ThreadPool

    latest = SimpleNamespace(tasks=[])

    def start(*arguments):
        started = ThreadPool(*arguments)
        latest.tasks = started.tasks
        return started

    monkeypatch.setattr("shotfind.engine.indexing.run.LocalPool", start)
    return latest


@pytest.fixture
def archive(films, indexed, tmp_path, pool):
    """A library, with a copy of `films` that the test may change as its `videos`."""
    from shotfind.engine import Library
    from tests.contents import relocate

    videos, folder = shutil.copytree(films, tmp_path / "videos"), shutil.copytree(indexed, tmp_path / "archive")
    relocate(folder, films, videos)
    return SimpleNamespace(library=Library(folder), videos=videos)
