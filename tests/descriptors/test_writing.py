import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.descriptors.writing.boxes import Box
from shotfind.engine.descriptors.writing.reading import Reading
from shotfind.engine.descriptors.writing.sightings import Sighting, join
from shotfind.engine.descriptors.writing.tickers import unroll


def seen(start, end, text, top=0.1, unsure=""):
    box = Box(0.1, top, 0.6, top + 0.05)
    return Sighting(start, end, Reading.of(text, [0.6 if one in unsure else 0.99 for one in text]), box, box)


def joined(*sightings):
    return [(line.start, line.end, line.reading.text) for line in join(sightings)]


def test_a_reading_that_flickers_is_one_line_with_the_best_of_each_word():
    flicker = seen(0, 3, "Mar1a Okafor", unsure="1"), seen(3, 6, "Marta Okaf0r", unsure="0")
    assert joined(*flicker) == [(0, 6, "Marta Okafor")]


def test_a_sure_misreading_at_one_look_is_dropped():
    logo = seen(0, 5, "Channel Four"), seen(5, 5.2, "Channel Foor"), seen(6, 9, "Channel Four")
    assert joined(*logo) == [(0, 9, "Channel Four")]


def test_a_clear_difference_makes_two_lines_even_if_other_letters_are_unsure():
    assert len(joined(seen(0, 3, "Figure 12", unsure="g"), seen(3, 6, "Figure 13", unsure="g"))) == 2


def test_a_line_that_is_wiped_in_and_walked_past_is_one():
    parts = (
        seen(0, 0.6, "Harbour m"),
        seen(0.6, 5, "Harbour master"),
        seen(5, 6, "master"),
        seen(6, 9, "Harbour master"),
    )
    assert joined(*parts) == [(0, 9, "Harbour master")]


@pytest.mark.parametrize(
    ("part", "whole", "lines"),
    [("annel Four", "Channel Four", 1), ("Channel", "Channel Four", 2), ("Part I", "Part II", 2)],
)
def test_a_part_that_stays_is_a_line_of_its_own_unless_it_cuts_a_word(part, whole, lines):
    assert len(joined(seen(0, 5, part), seen(5, 10, whole))) == lines


@pytest.mark.parametrize(("gap", "lines"), [(1, 1), (2, 2), (8, 2)])
def test_a_line_outlasts_one_missed_look_but_no_cutaway(gap, lines):
    assert len(joined(seen(0, 60, "Chapter two"), seen(60 + gap, 90, "Chapter two"))) == lines


def test_the_same_words_in_two_places_are_two_lines():
    assert len(joined(seen(0, 4, "Total"), seen(0, 4, "Total", top=0.2), seen(4, 8, "Total", top=0.7))) == 3


sightings = st.builds(
    lambda start, steps, text, row, unsure: seen(start / 5, (start + steps) / 5, text, row / 20, unsure),
    st.integers(0, 60),
    st.integers(1, 20),
    st.text("ab 1ßİ中-", min_size=2, max_size=14).filter(lambda text: Reading.of(text).letters),
    st.integers(0, 3),
    st.sampled_from(["", "a", "b1"]),
)


@given(st.lists(sightings, max_size=12))
def test_joining_loses_no_moment_and_adds_no_line(all_seen):
    lines = join(all_seen)
    assert len(lines) <= len(all_seen)
    assert all(len(line.reading.text) == len(line.reading.chances) for line in lines)
    assert all(any(line.start <= one.start and one.end <= line.end for line in lines) for one in all_seen)


@given(st.integers(2, 20))
def test_a_ticker_is_stitched_at_any_speed(letters_a_second):
    news = "Storm closes harbour while ferries wait outside and farmers welcome heavy rain after another dry summer"
    offsets = range(0, len(news) - 40 + letters_a_second, letters_a_second)
    windows = [seen(second, second + 0.2, news[offset : offset + 40]) for second, offset in enumerate(offsets)]
    assert " ".join(line.reading.text for line in unroll(windows, 0, 100)) == news
