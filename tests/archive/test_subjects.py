from collections import Counter

from benchmarks import synthetic
from shotfind.engine import IndexOptions, Library, Subject
from shotfind.engine.archive import subjects, vocabulary
from shotfind.engine.models.model import DEFAULT_MODEL
from tests.films import slideshow


def shots_in(library, within=None):
    """Checks on the way that siblings have names of their own, and the number of shots that they claim."""
    listed = library.subjects(within, top=10_000)
    if not isinstance(listed[0], Subject):
        return [hit.frame for hit in listed]
    assert len({one.name for one in listed}) == len(listed)
    parts = [shots_in(library, one) for one in listed]
    assert all(one.frame in part for one, part in zip(listed, parts, strict=True))
    assert all(one.estimated or one.shots == len(part) for one, part in zip(listed, parts, strict=True))
    return [frame for part in parts for frame in part]


def test_a_resnet_library_names_its_subjects_by_labels_and_filters_limit_them(library):
    espresso = next(one for one in library.subjects() if one.name == "espresso")
    assert [(hit.video.stem, round(hit.start)) for hit in library.subjects(espresso)] == [("home", 3)]
    assert "espresso" not in [one.name for one in library.subjects(query="in:trips")]
    assert len(shots_in(library)) == 10


def test_every_shot_lies_under_exactly_one_subject_also_when_a_sample_is_clustered(indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(subjects, "_BATCH", 200)
    monkeypatch.setattr(subjects, "_ENOUGH", 100)
    synthetic.build(indexed, tmp_path / "large", key_frames=1500, videos=20, lxtube=False)
    library = Library(tmp_path / "large")
    assert library.subjects()[0].estimated
    assert Counter(shots_in(library)) == Counter(hit.frame for hit in library.search("", 10_000))


def test_a_subject_takes_in_shots_that_are_indexed_later(archive):
    espresso = next(one for one in archive.library.subjects() if one.name == "espresso")
    slideshow(archive.videos / "cafe.mp4", ["coffee"], seconds=1)
    archive.library.index()
    assert {hit.video.stem for hit in archive.library.subjects(espresso)} == {"cafe", "home"}


def test_siglip_names_subjects_in_everyday_words(tmp_path, pool):
    film = slideshow(tmp_path / "film.mp4", ["chelsea", "coffee", "hubble_deep_field"], seconds=1)
    (library := Library(tmp_path / "library")).index([film], IndexOptions(model="siglip2"))
    assert {one.name: round(one.start) for one in library.subjects()} == {"cats": 0, "coffee and tea": 1, "stars": 2}


def test_an_empty_library_has_no_subjects_and_no_posters(tmp_path):
    library = Library(tmp_path / "none")
    assert (len(library.subjects()), len(library.posters("in:a", order="date"))) == (0, 0)


def test_everyday_names_are_distinct():
    words = vocabulary.vocabulary(DEFAULT_MODEL)
    assert len({*words.names, *words.groups}) == len(words.names) + len(set(words.groups))
    assert set(vocabulary.SETTINGS) < set(words.groups)
