"""A hit is one clean shot, and no shot is missed."""

import math

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Frame, IndexOptions, Library, Query, Step
from shotfind.engine.descriptors import color_grid
from shotfind.engine.indexing.analyses import key_frames
from shotfind.engine.indexing.decoding import shots
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from shotfind.engine.store.columns import OWN_EMBEDDING, POSTER
from tests.counters import B_FRAMES
from tests.edits import BLACK, join, shot
from tests.films import photo, write_film

RATE = 25
LIGHT = IndexOptions(model="resnet18")
# Opens with a fade, and has a dissolve and two shots that fall between the seconds.
CLEAN_FRAMES = [(10, 83), (83, 89), (89, 98), (98, 190), (220, 310), (310, 560), (560, 640)]


def edit():
    opening = join([BLACK] * 10, shot("astronaut", 83), 10)
    dissolved = join(shot("rocket", 122), shot("motorcycle_left", 120), 30)
    return [*opening, *shot("coffee", 6), *shot("chelsea", 9), *dissolved, *shot("ihc", 250), *shot("coffee", 80)]


def indexed(folder, film, options=LIGHT, on_progress=None):
    library = Library(folder / "library")
    library.index(film, options, on_progress)
    return library


def assert_one_clean_hit_a_shot(library, film, times):
    hits = sorted(library.search(Query((Step(image=Frame(film, 2)),)), 100), key=lambda hit: hit.start)
    frames = np.searchsorted(times, np.array([(hit.start, hit.end) for hit in hits]) - 0.001)
    errors = frames - CLEAN_FRAMES
    gradual = np.zeros_like(errors, bool)
    gradual[0, 0] = gradual[3, 1] = gradual[4, 0] = True
    assert not errors[~gradual].any()
    assert np.abs(errors[gradual]).max() <= 1
    assert all(hit.start <= hit.time < hit.end for hit in hits)
    for tile in library.search("", 100):  # posters
        assert min(tile.time - tile.start, tile.end - tile.time) >= min(0.25, (tile.end - tile.start) / 4) - 0.001


@pytest.mark.parametrize("layout", ["one span", "short spans", "short windows", "sparse key-frames", "large frames"])
def test_hits_are_the_shots_without_their_transitions(tmp_path, pool, monkeypatch, layout):
    if layout == "short spans":  # they meet at 4 s, beside the brief shots, and at 8 s, in the dissolve
        monkeypatch.setattr(key_frames, "SPAN_SECONDS", 4)
    if layout == "short windows":
        monkeypatch.setattr(shots, "_WINDOW_SECONDS", 1)
    options = IndexOptions(model="resnet18", interval=10 if layout == "sparse key-frames" else 1)
    if layout == "large frames":
        monkeypatch.setattr(shots, "LARGE_FRAME", 0)
    film = write_film(tmp_path / "edit.mp4", edit(), RATE, options=B_FRAMES)  # so that cuts fall on skipped frames
    library = indexed(tmp_path, film, options)
    assert_one_clean_hit_a_shot(library, film, np.arange(641) / RATE)
    assert not any(190 / RATE < time < 219 / RATE for time in library.video(film).times)


def test_at_a_variable_frame_rate(tmp_path, pool):
    times = np.cumsum(np.random.default_rng(0).choice([0.03, 0.04, 0.05], 641)).round(2)
    times -= times[0]
    film = write_film(tmp_path / "edit.mkv", edit(), 100, times=times[:-1])
    assert_one_clean_hit_a_shot(indexed(tmp_path, film), film, times)


def test_in_an_interlaced_broadcast(tmp_path, pool):
    pictures = [np.repeat(picture, 2, axis=0) for picture in edit()]
    film = write_film(tmp_path / "edit.ts", pictures, RATE, options={"x264-params": "interlaced=1:tff=1"})
    assert_one_clean_hit_a_shot(indexed(tmp_path, film), film, np.arange(641) / RATE)


def test_every_shot_answers_before_the_model_refines(tmp_path, pool):
    film, found = write_film(tmp_path / "edit.mp4", edit(), RATE), []

    def look(progress):
        if progress.stage == "refine" and not found:
            reader = Library(tmp_path / "library")
            found.extend([reader.search("a cat", 1), sum(len(t.args[1]) for t in pool.tasks if "compute" in repr(t))])

    snapshot = indexed(tmp_path, film, on_progress=look)._view().snapshot
    (cat,), pictures = found
    assert (round(cat.start * RATE), found[0].notes, pictures) == (89, (), len(CLEAN_FRAMES))
    assert snapshot.column(OWN_EMBEDDING).sum() > snapshot.column(POSTER).sum() == len(CLEAN_FRAMES)


def test_a_long_take_splits_where_its_content_changes_and_not_where_it_only_moves(tmp_path, pool):
    strip = np.hstack([photo(name, (192, 108)) for name in ("chelsea", "rocket", "coffee")])
    offsets = np.interp(np.arange(360), [0, 100, 130, 220, 250, 360], [0, 0, 192, 192, 384, 384]).astype(int)
    walk = write_film(tmp_path / "walk.mp4", [strip[:, x : x + 192].copy() for x in offsets])
    sway = write_film(tmp_path / "sway.mp4", [strip[:, x : x + 192].copy() for x in abs(np.arange(360) % 20 - 10)])
    library = indexed(tmp_path, [walk, sway])
    video = library.video(walk)
    assert video.times[video.cuts] == pytest.approx([0, 11.5, 23.5], abs=1.5)
    assert library.video(sway).cuts.sum() == 1


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.data())
def test_whatever_stays_for_two_seconds_is_seen_by_the_model(figures, data):
    grids = np.zeros((len(figures), 16, 16, 3), np.float32)
    grids[np.arange(len(figures)), 0, figures] = 200
    poster = data.draw(st.integers(0, len(figures) - 1))
    sources = color_grid.choose_embedded(range(len(figures)), grids, poster)
    assert sources[poster] == poster
    assert all(sources[source] == source for source in sources)
    lasting = {one for one, following in zip(figures, figures[1:], strict=False) if one == following}  # noqa: RUF007
    assert lasting <= {figures[source] for source in sources}


def flag_in_the_wind(seconds):
    """Grids of a still street, at whose top left a striped flag moves all the time."""
    grids = np.full((seconds, 16, 16, 3), 90, np.float32)
    grids[:, 12, 12] = 10
    for second, grid in enumerate(grids):
        grid[:3, :3] = np.random.default_rng(second).permutation([200] * 4 + [90] * 5).reshape(3, 3, 1)
    return grids


def test_ongoing_motion_is_seen_every_five_seconds():
    assert set(color_grid.choose_embedded(range(12), flag_in_the_wind(12), 0)) == {0, 5, 10}


@pytest.mark.parametrize(("cell", "color"), [((12, 13), 10), ((1, 1), (250, 0, 0))], ids=["still part", "new colour"])
@pytest.mark.parametrize("second", range(1, 9))
def test_what_comes_for_two_seconds_is_seen_despite_motion(cell, color, second):
    grids = flag_in_the_wind(10)
    grids[second : second + 2, *cell] = color
    assert {second, second + 1} & set(color_grid.choose_embedded(range(10), grids, 0))


@pytest.mark.parametrize(("rate", "is_exact"), [("2M", False), ("100k", True)])
def test_large_frames_are_deblocked_only_where_blocks_would_show(tmp_path, rate, is_exact):
    strip, options = photo("coffee", (1400, 720)), {"preset": "veryfast", "b": rate}
    with av.open(tmp_path / "pan.mp4", "w") as film:
        stream = film.add_stream("libx264", rate=10, width=1280, height=720, options=options)
        for x in range(0, 105, 5):
            film.mux(stream.encode(av.VideoFrame.from_ndarray(strip[:, x : x + 1280].copy(), "rgb24")))
        film.mux(stream.encode())
    footage = probe(tmp_path / "pan.mp4")
    quick = {one.time: one.picture for one in shots.ShotKeyFrames(footage, Sampling(), 0, math.inf, None)}
    error = max(np.abs(quick[one.time].astype(int) - one.picture).mean() for one in KeyFrames(footage, Sampling()))
    assert (error == 0, error < 2) == (is_exact, True)
