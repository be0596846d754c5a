import os
from dataclasses import replace
from datetime import date, datetime
from types import SimpleNamespace

import pytest
from PIL import Image

from shotfind.engine import Centroid, Filters, Frame, Importance, Library, Query, ShotfindError, Step
from shotfind.engine.library import _SNAPSHOT_SECONDS_A_ROW
from shotfind.engine.search import scans
from shotfind.engine.search.rankers import color
from shotfind.engine.search.rankers.ranker import Kept
from shotfind.engine.search.scans import semantic
from shotfind.engine.store.columns import BLOCK
from shotfind.engine.store.writer import Writer
from tests.films import photo, slideshow

NIGHT = tuple(Centroid(x, y, (12, 14, 14)) for x, y in ((0.15, 0.15), (0.85, 0.2), (0.4, 0.6)))


def scenes(results):
    return [(hit.video.stem, round(hit.start)) for hit in results]


def find(library, top=20, filters=Filters(), **step):  # noqa: B008
    return scenes(library.search(Query((Step(**step),), filters=filters), top))


def test_an_empty_query_lists_every_scene_by_path_and_time(library):
    listed = find(library)
    assert listed[:4] == [("home", 0), ("home", 3), ("home", 6), ("space", 0)]
    assert len(listed) == 10


@pytest.mark.parametrize("model", ["likelihood", "thesis-a", "thesis-b", "thesis-c"])
def test_a_sketch_finds_its_scene_once(library, model):
    found = scenes(library.search(Query((Step(centroids=NIGHT),), color_model=model)))
    assert found[0] == ("space", 6)
    assert len(set(found)) == len(found) == 10


def test_an_edit_computes_one_centroid_and_undo_none(library, monkeypatch):
    find(library, centroids=NIGHT)
    computed, score = [], color.centroid_scores
    monkeypatch.setattr(color, "centroid_scores", lambda *given: (computed.append(given[1]), score(*given)))
    moved = replace(NIGHT[1], x=0.9)
    for centroids in ((NIGHT[0], moved, NIGHT[2]), (NIGHT[0],), NIGHT):
        find(library, centroids=centroids)
    assert computed == [moved]


def test_after_each_commit_a_sketch_scans_only_what_changed_and_finds_what_a_whole_scan_does(archive, monkeypatch):
    library, query = Library(archive.library.folder), Query((Step(centroids=NIGHT[:1]),))
    slideshow(archive.videos / "long.mp4", ["rocket", "coffee"], seconds=BLOCK // 2, rate=1)
    scanned, score, commit = [], color.centroid_scores, Writer.commit
    monkeypatch.setattr(scans, "ROWS_A_TASK", BLOCK)
    monkeypatch.setattr(color, "centroid_scores", lambda *given: (scanned.append(len(given[0])), score(*given)))
    blocks = []  # that each search has scanned

    def commit_and_search(writer):
        commit(writer)
        if library.refresh():
            scanned.clear()
            found = library.search(query)
            blocks.append(sum(scanned))
            with monkeypatch.context() as patch:
                patch.setattr(color, "_scanned", Kept())
                assert found == Library(library.folder).search(query)

    monkeypatch.setattr(Writer, "commit", commit_and_search)
    archive.library.index()
    blocks.clear()
    slideshow(archive.videos / "night.mp4", ["hubble_deep_field"])
    archive.library.index()
    assert set(blocks) == {0, 1}
    archive.library.retune(replace(library.signature_parameters, pixels=256))
    assert 2 in blocks


def test_keeping_up_takes_in_a_commit_before_a_search_would_have_to(archive, monkeypatch):
    now, library = [0.0], Library(archive.library.folder)
    monkeypatch.setattr("shotfind.engine.library.time", SimpleNamespace(monotonic=lambda: now[0]))
    kept = library.summary().key_frames * _SNAPSHOT_SECONDS_A_ROW
    archive.library.prune(archive.videos / "home.mp4")
    for now[0], videos in ((0.4 * kept, 3), (0.6 * kept, 2)):
        assert library.summary().videos == 3
        library.keep_up()
        assert library.summary().videos == videos


@pytest.mark.parametrize(("age", "can_wait"), [(6.1, True), (3, False)], ids=["at last", "once the keys rest"])
def test_keeping_up_can_be_put_off_but_not_for_ever(archive, monkeypatch, age, can_wait):
    now, library = [0.0], Library(archive.library.folder)
    monkeypatch.setattr("shotfind.engine.library.time", SimpleNamespace(monotonic=lambda: now[0]))
    kept = library.summary().key_frames * _SNAPSHOT_SECONDS_A_ROW
    archive.library.prune(archive.videos / "home.mp4")
    for now[0] in (0.6 * kept, 3 * kept):
        library.keep_up(can_wait=True)
        assert library.summary().videos == 3
    now[0] = age * kept
    library.keep_up(can_wait)
    assert library.summary().videos == 2


def test_an_example_may_be_a_key_frame_or_a_file(library, films, tmp_path):
    assert set(find(library, 2, image=Frame(films / "space.mp4", 4))) == {("space", 3), ("garden", 3)}
    for name, scene in (("coffee", ("home", 3)), ("astronaut", ("space", 0))):
        Image.fromarray(photo(name, (500, 280))).save(tmp_path / "example.png")
        assert find(library, 1, image=tmp_path / "example.png") == [scene]


def test_an_example_that_is_nothing_like_the_library_is_called_weak(library, tmp_path):
    for name, weak in (("coffee", False), ("motorcycle_left", True)):
        Image.fromarray(photo(name)).save(tmp_path / f"{name}.png")
        assert library.search(Query((Step(image=tmp_path / f"{name}.png"),))).weak is weak


def test_estimates_that_are_scored_again_give_the_hits_and_scores_of_exact_products(indexed, films, monkeypatch):
    query = Query((Step(image=Frame(films / "home.mp4", 4), centroids=NIGHT),))
    exact = Library(indexed).search(query)
    monkeypatch.setattr(semantic, "EXACT_ROWS", 0)
    assert Library(indexed).search(query) == exact


def test_importance_decides_between_modalities(library, films):
    step = Step(centroids=NIGHT, image=Frame(films / "home.mp4", 4))
    for importance, scene in ((Importance(color=0), ("home", 3)), (Importance(example=0), ("space", 6))):
        assert scenes(library.search(Query((step,), importance=importance), 1)) == [scene]


def test_labels_find_a_hypernym_and_unticking_its_meanings_reranks(library):
    results = library.search("an animal")
    assert set(scenes(results)[:2]) == {("home", 0), ("garden", 6)}
    ignored = frozenset(meaning.id for meaning in results.meanings)
    unticked = library.search(Query((Step("an animal"),), ignored_meanings=ignored))
    assert (list(unticked), unticked.meanings) == ([], results.meanings)


def test_negative_text_pushes_a_thing_down(library):
    assert set(find(library, text="-cat")[-2:]) == {("home", 0), ("garden", 6)}


def test_feedback_moves_the_ranking(library, films):
    cat = (Frame(films / "home.mp4", 1),)
    assert ("garden", 6) in find(library, 2, closer=cat)
    assert ("garden", 6) in find(library, further=cat)[-2:]


def test_a_sequence_keeps_its_order_its_interval_and_one_video(library, films):
    cat, rocket = Step(image=Frame(films / "home.mp4", 1)), Step(image=Frame(films / "space.mp4", 4))
    hit = library.search(Query((rocket, cat), within=(4, 5)))[0]
    assert (hit.video.stem, hit.start, hit.end) == ("garden", 3, 9)
    assert 4 <= hit.steps[1] - hit.steps[0] <= 5
    assert library.search(Query((cat, rocket)))[0].score < hit.score - 3
    assert not library.search(Query((cat, rocket), within=(30, 40)))


@pytest.mark.parametrize(
    ("inside", "stems"),
    [
        ("{}/trips", {"garden"}),
        ("{}/home.mp4", {"home"}),
        ("S*.MP4", {"space"}),
        ("{}/**/g*", {"garden"}),
        ("{}/tri", set()),
    ],
)
def test_a_search_can_be_kept_inside_a_file_a_folder_or_a_glob(library, films, inside, stems):
    assert {stem for stem, _ in find(library, filters=Filters(inside=(inside.format(films),)))} == stems


def test_an_excluded_scene_takes_its_lookalikes_along_and_inverting_shows_them(library, films):
    filters = Filters(excluded_scenes=(Frame(films / "home.mp4", 1),), excluded_videos=(films / "space.mp4",))
    hidden = find(library, filters=replace(filters, inverted=True))
    assert hidden == [("home", 0), ("space", 0), ("space", 3), ("space", 6), ("garden", 6)]
    assert sorted(hidden + find(library, filters=filters)) == sorted(find(library))


def test_videos_are_filtered_by_the_day_of_recording(archive):
    noon = datetime(2011, 5, 6, 12).timestamp()
    os.utime(archive.videos / "home.mp4", (noon, noon))
    archive.library.index()
    that_day = Filters(recorded_from=date(2011, 5, 6), recorded_until=date(2011, 5, 6))
    assert {stem for stem, _ in find(archive.library, filters=that_day)} == {"home"}


def test_each_mention_is_a_hit_and_speech_joins_sequences(archive):
    cues = [("00,000", "00,900", "Hello kitty"), ("02,000", "02,900", "hello again"), ("07,000", "08,000", "Bye")]
    lines = (f"{n}\n00:00:{start} --> 00:00:{end}\n{text}\n" for n, (start, end, text) in enumerate(cues, 1))
    (archive.videos / "home.srt").write_text("\n".join(lines))
    archive.library.index()
    assert [hit.time for hit in archive.library.search('"hello"')] == [0, 2]
    assert [(hit.video.stem, hit.steps[1]) for hit in archive.library.search('cat > "bye"', 1)] == [("home", 7)]
    assert not archive.library.search('"bye" > "hello"')


def test_a_frame_of_an_unknown_video_is_refused(library, tmp_path):
    with pytest.raises(ShotfindError, match="not in the library"):
        find(library, image=Frame(tmp_path / "other.mp4", 0))
