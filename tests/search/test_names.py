import shutil
from fractions import Fraction
from unittest.mock import patch

import pytest

from shotfind.engine import Filters, Library, Query, read_names, read_wording
from tests.films import slideshow
from tests.indexing.pools import ThreadPool


def tag(stream):
    chapters = {"Feeding the Cat": (0, 3), "Rocket launch": (3, 6), "": (6, 7), "After the end": (50, 60)}
    stream.container.metadata["title"] = "Anna's Première"
    stream.container.set_chapters(
        [
            {"id": number, "start": start, "end": end, "time_base": Fraction(1), "metadata": {"title": title}}
            for number, (title, (start, end)) in enumerate(chapters.items(), 1)
        ]
    )


@pytest.fixture(scope="module")
def named(indexed, films, tmp_path_factory):
    folder = tmp_path_factory.mktemp("above") / "SummerTrip"
    folder.mkdir()
    slideshow(folder / "IMG_0042.mkv", ["chelsea", "rocket", "coffee"], prepare=tag)
    shutil.copy(films / "space.mp4", folder / "zCopyOfNASA.mp4")
    library = Library(shutil.copytree(indexed, folder.parent / "library"))
    with patch("shotfind.engine.indexing.run.LocalPool", ThreadPool):
        library.index(folder)
    return library


def found(library, text):
    return [(hit.video.stem, hit.source, round(hit.start), round(hit.end)) for hit in library.search(text)]


@pytest.mark.parametrize(
    ("text", "hits"),
    [
        ("in:garden", [("garden", "name", 0, 12)]),
        ("IN:gard", [("garden", "name", 0, 12)]),
        ("in:trips", [("garden", "name", 0, 12)]),
        ("in:trip", [("IMG_0042", "name", 0, 9), ("zCopyOfNASA", "name", 0, 9)]),
        ('in:"summer trip" -in:nasa', [("IMG_0042", "name", 0, 9)]),
        ("in:nasa", [("zCopyOfNASA", "name", 0, 9)]),
        ("in:premiere", [("IMG_0042", "title", 0, 9)]),
        ("in:launch", [("IMG_0042", "chapter", 3, 6)]),
        ("in:summer in:cat", [("IMG_0042", "chapter", 0, 3)]),
        ("in:garden in:cat", []),
        ("in:end", []),
        ("in:above0", []),
        ("in:%", []),
    ],
)
def test_alone_it_lists_videos_and_chapters(named, text, hits):
    assert found(named, text) == hits
    assert named.count(text) == len(hits)


def test_a_hit_has_its_name_with_the_match_and_a_time_inside_it(named):
    [video], [chapter] = named.search("in:0042"), named.search("in:ROCKET")
    assert (video.words, video.highlights) == ("SummerTrip/IMG_0042.mkv", ((15, 19),))
    assert (chapter.words, chapter.highlights, chapter.time) == ("Rocket launch", ((0, 6),), 4)


def test_it_keeps_a_search_to_videos_and_chapters(named):
    assert {name for name, *_ in found(named, "cat")[:3]} == {"home", "garden", "IMG_0042"}
    assert found(named, "in:trips cat")[0] == ("garden", None, 6, 9)
    assert {name for name, *_ in found(named, "cat in:trips")} == {"garden"}
    assert found(named, "in:feeding cat") == [("IMG_0042", None, 0, 3)]
    assert ("IMG_0042", None, 0, 3) not in found(named, "cat -in:feeding")
    assert len(found(named, "-in:gard")) == len(found(named, "")) == len(found(named, "-in:garden")) + 4


def test_a_name_that_nothing_has_is_said_to_be_why_nothing_is_found(named):
    results = named.search("in:winter cat > rocket")
    assert (len(results), results.notes) == (0, ("no video or chapter has “winter” in its name",))


def test_other_filters_apply_to_the_list(named, films):
    query = Query(filters=Filters(excluded_videos=(films / "home.mp4",))).with_text("in:mp4")
    assert {hit.video.stem for hit in named.search(query)} - {"space", "zCopyOfNASA"} == {"garden"}


@pytest.mark.parametrize("text", ["sign in: a page", "plugin:x", "a man in a hat", '"log in:now"'])
def test_other_text_is_no_filter(text):
    assert read_names(text) == ((), ())
    assert text.strip('"') in (read_wording(text).wanted, *read_wording(text).quoted)
