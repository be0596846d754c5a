from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine import Detail, Frame, IndexOptions, Library, Query, Step, Thing, read_query, write_query
from shotfind.engine.indexing.analyses.embeddings import ZONE_BITS, ZONE_SCALE
from shotfind.engine.search.fusion import Evidence, fuse
from shotfind.engine.search.scans.zones import zone_scores
from shotfind.engine.store.writer import writing
from shotfind.engine.zones import ZONES
from tests.films import photo, write_film


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 2**32), st.integers(0, 8))
def test_the_scan_agrees_with_plain_products(seed, zone):
    random = np.random.default_rng(seed)
    vector = random.standard_normal(768, np.float32)
    signs = random.choice([-1, 1], (20, 9, 768))
    signs[0], signs[1] = np.sign(vector), -np.sign(vector)  # the sums that come nearest to overflowing
    columns = {ZONE_BITS: np.packbits(signs > 0, -1, "little"), ZONE_SCALE: random.random((20, 9), np.float32)}
    for column in columns.values():
        column.flags.writeable = False
    expected = (signs @ vector * columns[ZONE_SCALE])[:, zone]
    snapshot = SimpleNamespace(rows=20, column=columns.get)
    scores = zone_scores(snapshot, vector, [0, zone], lambda products: products[1])
    for rows in (np.array([7, 1, 19]), np.arange(20), np.arange(0)):  # some are known the second time
        assert scores(rows) == pytest.approx(expected[rows], abs=1)


@pytest.mark.parametrize("of_all", [False, True])
def test_zones_count_for_the_longlist_which_holds_the_best_rows(of_all):
    whole, zones = np.random.default_rng(0).standard_normal((2, 200_000), np.float32) * np.float32([[2.3], [0.9]])
    fused = fuse([(1, Evidence(whole).plus(zones.__getitem__))], np.zeros(len(whole), np.float32), 100, of_all)
    assert np.argsort(-fused)[:100].tolist() == np.argsort(-(whole + zones))[:100].tolist()
    assert (np.mean(fused == whole + zones) > 0.25) == of_all


def test_a_box_finds_its_thing_elsewhere_in_another_frame_also_when_the_file_is_away(tmp_path):
    def scene(ground, thing, left, top):
        picture = photo(ground)
        picture[top : top + 90, left : left + 128] = photo(thing, (128, 90))
        return [picture] * 20

    pictures = [
        *scene("brick", "chelsea", 0, 0),
        *scene("rocket", "coffee", 0, 90),
        *scene("brick", "coffee", 0, 0),
        *scene("rocket", "chelsea", 192, 90),
    ]
    film, library = write_film(tmp_path / "a.mp4", pictures), Library(tmp_path / "library")
    library.index(film, IndexOptions(model="resnet18", device="cpu"))
    cat = Query((Step(image=Detail(film, 1, (0, 0, 0.4, 0.5))),))
    assert {hit.start for hit in library.search(cat, 2)} == {0, 6}
    assert [library.explain(cat, Frame(film, time))[0].box for time in (1, 7)] == [ZONES[0], ZONES[8]]
    film.unlink()
    found = Library(library.folder).search(cat, 2)
    assert ({hit.start for hit in found}, found.notes) == ({0, 6}, ())
    with writing(library.folder) as writer:
        writer.overwrite(np.arange(writer.rows), {ZONE_SCALE.name: np.zeros((writer.rows, 9), np.float32)})
        writer.catalogue.set("commits", 10**6)
    assert library.search(cat).notes == ("search by place reaches 0% of the library so far",)
    assert library.explain(cat, Frame(film, 7)) == []


def test_without_a_text_model_placed_words_are_labels_of_the_whole_frame(library):
    results = library.search(Query((Step(things=(Thing(0.1, 0.1, "cat"),)),)))
    assert results.hits == library.search("cat").hits != ()
    assert "whole frame" in results.notes[0]


def test_placed_words_and_a_box_are_saved(tmp_path):
    query = Query(
        (Step(things=(Thing(0.2, 0.5, "白い rabbit"),), image=Detail(tmp_path / "a.mp4", 12, (0.7, 0, 1, 0.3))),)
    )
    write_query(query, tmp_path / "query.json")
    assert read_query(tmp_path / "query.json") == query
