import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.lines import line_at, mentions, replace_lines

LINES = [
    (1, 3, "Un CAFÉ à Łódź"),
    (3.5, 5, "and then we"),
    (5, 7, "don't stop"),
    (20, 22, "今日は海に行く"),
    (30, 31, "Straße"),
]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    opened = Catalogue(tmp_path_factory.mktemp("empty"))
    opened.change("INSERT INTO videos (fingerprint) VALUES (x'00')")
    replace_lines(opened, 1, "embedded", [LINES])
    return opened


@pytest.mark.parametrize(
    ("words", "starts"),
    [("cafe", [1]), ("A LODZ", [1]), ("we don’t stop", [3.5]), ("海に", [20]), ("strasse", [30]), ("stop 今日", [])],
)
def test_phrases_match_whatever_their_case_accents_and_line_breaks(catalogue, words, starts):
    assert [mention.start for mention in mentions(catalogue, words, as_phrase=True)] == starts


def test_words_in_another_order_are_no_phrase(catalogue):
    assert not mentions(catalogue, "lodz cafe", as_phrase=True)
    assert mentions(catalogue, "lodz cafe", as_phrase=False)


@given(
    st.text("\"*():^-+ \0'{}\udce9") | st.sampled_from(["cafe OR stop", "NEAR(cafe un)", "caf*", "own:cafe"]),
    st.booleans(),
)
def test_search_syntax_stays_text(catalogue, words, as_phrase):
    assert mentions(catalogue, words, as_phrase) == []


def test_the_line_on_show_comes_before_the_next(catalogue):
    assert [line_at(catalogue, 1, time) for time in (2.9, 3.2, 10)] == [LINES[0][2], LINES[1][2], None]


def test_a_phrase_is_not_credited_to_the_line_before_it(tmp_path):
    catalogue = Catalogue(tmp_path)
    catalogue.change("INSERT INTO videos (fingerprint) VALUES (x'00')")
    replace_lines(catalogue, 1, "embedded", [[(0, 2, "feed the cat"), (2, 4, "walk the dog")]])
    assert [mention.start for mention in mentions(catalogue, "the dog", as_phrase=True)] == [2]
