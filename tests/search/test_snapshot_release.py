"""A snapshot maps every column's file, so one that waits for the garbage collector holds them all open."""

import gc
import shutil
import weakref
from contextlib import suppress
from datetime import date

import pytest
from PIL import Image

from shotfind.engine import Centroid, Filters, Frame, IndexOptions, Library, Query, ShotfindError, SimilarOptions, Step
from shotfind.engine.search.scans import semantic
from shotfind.engine.similar import neighbours
from shotfind.engine.store.snapshot import Snapshot
from tests.films import photo


def ask_everything(library, films, folder):
    cat, unknown = Frame(films / "home.mp4", 1), Frame(folder / "unknown.mp4", 0)
    centroids, edges = (Centroid(0.2, 0.2, (9, 9, 9)), Centroid(0.7, 0.7, (200, 9, 9))), (((0, 0), (1, 1)),)
    steps = [
        Step(),
        Step('a cat -dog "hello"', said="bye"),
        Step(centroids=centroids, edges=edges),
        Step(image=cat, closer=(cat,), further=(Frame(films / "space.mp4", 1),)),
        Step(image=folder / "example.png"),
    ]
    filters = Filters(("*.mp4",), (films / "space.mp4",), (cat,), date(2000, 1, 1), inverted=True)
    for options in ({}, {"filters": filters, "labels": True, "color_model": "thesis-b"}):
        for query_steps in (*zip(steps), steps):
            library.search(Query(query_steps, **options))
    for mode in ("videos", "segments", "compile"):
        for video in (films / "home.mp4", folder / "copy.mp4", folder / "outside.mp4"):
            library.similar(video, SimilarOptions(mode, top=1))
    mistakes = [
        *(Step(image=image) for image in (unknown, folder / "absent.png", folder / "notes.txt")),
        Step("a cat", closer=(unknown,)),
    ]
    for mistake in (*mistakes, folder / "absent.mp4", folder / "notes.txt", SimilarOptions(start=999)):
        with suppress(ShotfindError):
            if isinstance(mistake, Step):
                library.search(Query((mistake,)))
            elif isinstance(mistake, SimilarOptions):
                library.similar(films / "home.mp4", mistake)
            else:
                library.similar(mistake)
            pytest.fail(f"{mistake} was accepted")


@pytest.mark.parametrize("large", [False, True], ids=["small", "large"])
def test_a_replaced_snapshot_is_freed_without_the_garbage_collector(library, films, tmp_path, monkeypatch, pool, large):
    Image.fromarray(photo("coffee")).save(tmp_path / "example.png")
    shutil.copy(films / "home.mp4", tmp_path / "copy.mp4")
    (tmp_path / "outside.mp4").write_bytes((films / "home.mp4").read_bytes() + bytes(8))
    (tmp_path / "notes.txt").write_text("neither a picture nor a video")
    if large:
        monkeypatch.setattr(semantic, "EXACT_ROWS", 0)
        monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    snapshots, create = [], Snapshot.__init__
    monkeypatch.setattr(
        Snapshot, "__init__", lambda new, *given: snapshots.append(weakref.ref(new)) or create(new, *given)
    )

    gc.disable()
    try:
        ask_everything(library, films, tmp_path)
        (old,) = snapshots
        Library(library.folder).index(tmp_path / "copy.mp4", IndexOptions(device="cpu"))
        assert old() is not None
        assert library.refresh()
        assert old() is None
    finally:
        gc.enable()
