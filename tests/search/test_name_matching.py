import math
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.search.names.matching import SCATTERED, NameIndex, typed_words


def finds(typed, name, as_prefix=False):
    index = NameIndex(["", "other", name, "last"])
    return all(index.holding(word, as_prefix).tolist() == [False, False, True, False] for word in typed_words(typed))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("summer trip", "Summer_Trip.mp4"),
        ("TRIP summer", "summer-trip.final.mp4"),
        ("summer", "mySummerTrip.mov"),
        ("summer_trip", "SummerTrip.mov"),
        ("youtube", "YouTube rip.webm"),
        ("nasa film", "myNASAFilm2.mov"),
        ("1234", "IMG1234.MOV"),
        ("day2", "Day 2/a.mp4"),
        ("2024-06-01", "VID_20240601_1200.mp4"),
        ("annas", "Anna's party.mp4"),
        ("cafe creme", unicodedata.normalize("NFD", "CaféCrème.mp4")),
        ("łódź", "LODZ.mp4"),
        ("strasse aeble", "Straße_Æble.mp4"),
        ("море", "ЧёрноеМоре.mp4"),
        ("東京", "夏の東京旅行.mp4"),
        ("서울", unicodedata.normalize("NFD", "서울 여행.mp4")),
        ("clip", "caf\udce9 clip.mp4"),
    ],
)
def test_a_name_is_found_as_people_type_it(typed, name):
    assert finds(typed, name)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("rip", "trip"), ("cat", "catalogue"), ("day2", "day20"), ("2024-06-01", "2024-01-06"), ("eble", "Æble")],
)
def test_a_part_of_a_word_is_no_match(typed, name):
    assert not finds(typed, name)


def test_a_prefix_starts_a_word():
    assert finds("cat", "old_catalogue", as_prefix=True)
    assert not finds("log", "old_catalogue", as_prefix=True)


def test_spans_are_in_the_name_as_it_is_spelt():
    name = "Straße/ÉtéÀParis_été.mp4"
    assert [name[start:end] for start, end in NameIndex([name]).spans("ete")] == ["Été", "été"]


@given(st.lists(st.text(st.characters(exclude_characters="\0")), max_size=4))
def test_any_name_is_found_by_its_own_words(names):
    index = NameIndex(names)
    for number, name in enumerate(names):
        assert all(index.holding(word)[number] for word in typed_words(name))


@given(st.lists(st.text("abc _", max_size=8), max_size=5), st.text("abc", min_size=1, max_size=3))
def test_looseness_is_that_of_the_tightest_place_that_has_the_letters_in_order(names, word):
    def plainly(name):
        letters = re.sub("[ _]", "", name)
        spans = [len(found) for found in re.findall(f"(?=({'.*?'.join(word)}))", letters)]
        between = min(spans, default=math.inf) - len(word)
        index = NameIndex([name])
        return SCATTERED + between if between else 2 - index.holding(word, True).sum() - index.holding(word).sum()

    assert NameIndex(names).looseness(word).tolist() == list(map(plainly, names))
