import math
import shutil

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from shotfind.engine import Centroid, Filters, Importance, Library, Line, Query, Step
from shotfind.engine.search.words import lookup
from shotfind.engine.store import files
from shotfind.engine.store.words import lines
from shotfind.engine.store.words.spelling import fold, one_letter_apart, words_in
from shotfind.engine.store.writer import writing


def on_screen(start, end, text, top=0.1):
    return Line(start, end, text, "screen", box=(0.1, top, 0.9, top + 0.05))


def subtitles(*cues):
    return [Line(*cue, "embedded") for cue in cues]


# Each film has a cut every three seconds.
LINES = {
    "home.mp4": [
        Line(0.1, 0.9, "Feed the walrus.", "speech", ((0, 0.1), (5, 0.3), (9, 0.5))),
        Line(1.1, 1.4, "A walrus!", "speech"),
        Line(1.5, 1.9, "What walrus?", "speech"),
        Line(2.5, 4.5, "Good morning, NASA.", "speech"),
        *subtitles((0, 1, "Feed the walrus"), (6, 7, "We came down"), (7, 8, "by the river"), (8, 9, "at night.")),
        on_screen(0, 9, "NASA", top=0.9),
        on_screen(3, 9, "Results of the"),
        on_screen(3, 9, "second experiment", top=0.17),
        on_screen(7.5, 9, "More resu1ts 20451", top=0.5),
    ],
    "space.mp4": subtitles(
        (0, 0.5, "A cafe."),
        (1, 2, "Un CAFÉ à Łódź."),
        (2, 3, "and then we"),
        (3, 4, "don't stop"),
        (6.5, 7, "今日は海に行く。"),
        (7, 8, "Straße."),
    ),
    "trips/garden.mp4": subtitles(
        (0, 1, "내일 학교에 갑니다."),
        (1, 2, "학교."),
        (2, 3, "물론 물을 마셔요."),
        (4, 5, "كُتُب جديدة."),
        (5, 6, "كَتَبَ الوَلَدُ."),
        (7, 8, "שָׁלוֹם עוֹלָם."),
    ),
}


def store(library, path, found, span=(0, math.inf)):
    with writing(library.folder) as writer:
        video = files.video_at(writer.catalogue, str(path))
        for source in sorted({line.source for line in found}):
            track = [line for line in found if line.source == source]
            lines.replace_lines(writer.catalogue, video, source, [track], span=span)
    library.refresh()


@pytest.fixture(scope="module")
def worded(indexed, films, tmp_path_factory):
    library = Library(shutil.copytree(indexed, tmp_path_factory.mktemp("worded") / "library"))
    for name, found in LINES.items():
        store(library, films / name, found)
    return library


def times(library, **step):
    return [hit.time for hit in library.search(Query((Step(**step),)))]


def highlighted(hit):
    return [hit.words[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("cafe", [0, 1]),
        ("café", [1, 0]),
        ("A LODZ", [1]),
        ("we don’t stop", [2]),
        ("don't stop", [3]),
        ("海に", [6.5]),
        ("に海", []),
        ("strasse", [7]),
        ("stop 今日", []),
        ("학교", [1, 0]),
        ("학교를", [0, 1]),
        ("물", [2]),
        ("كتب", [4, 5]),
        ("كَتَبَ", [5, 4]),
        ("שלום עולם", [7]),
    ],
)
def test_words_match_whatever_their_case_marks_and_line_breaks_and_the_exact_form_is_first(worded, words, expected):
    assert times(worded, said=words) == expected


def test_words_in_another_order_score_less(worded):
    [phrase], [jumble] = worded.search('"cafe a lodz"'), worded.search('"lodz cafe"')
    assert phrase.score > jumble.score
    assert (highlighted(phrase), highlighted(jumble)) == (["CAFÉ à Łódź"], ["CAFÉ", "Łódź"])


@given(st.text("\"*():^-+ \0'{}\udce9") | st.sampled_from(["cafe OR stop", "NEAR(cafe un)", "caf*", "own:cafe"]))
def test_search_syntax_stays_text(worded, words):
    assume(words.strip())
    assert worded.count(Query((Step(said=words),))) == worded.count(Query((Step(written=words),))) == 0


def test_each_sentence_is_one_hit_even_between_two_key_frames_or_from_two_sources(worded):
    hits = worded.search('"walrus"')
    assert [(hit.start, hit.end) for hit in hits] == [(0, 1), (1.1, 1.4), (1.5, 1.9)]
    assert worded.count('"walrus"') == 3
    assert worded.count('"walrus"', most=2) == 2


def test_a_hit_is_at_its_word(library, films):
    store(library, films / "home.mp4", LINES["home.mp4"][:1])
    [hit] = library.search('"walrus"')
    assert (hit.time, hit.start, hit.end, hit.source, highlighted(hit)) == (0.5, 0.1, 0.9, "speech", ["walrus"])


def test_a_sentence_over_several_subtitles_is_the_hit(worded):
    [hit] = worded.search('"river"')
    assert (hit.time, hit.start, hit.end, hit.words) == (7, 6, 9, "We came down by the river at night.")
    assert highlighted(hit) == ["river"]


def test_quoted_words_are_said_or_written_and_a_logo_is_one_hit(worded):
    assert [(hit.kind, hit.start, hit.end) for hit in worded.search('"nasa"')] == [
        ("written", 0, 9),
        ("said", 2.5, 4.5),
    ]
    assert (times(worded, said="nasa"), times(worded, written="nasa")) == ([2.5], [0])
    assert [hit.kind for hit in worded.search(Query((Step('"nasa"'),), importance=Importance(said=0)))] == ["written"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("results", [3, 7.5]),
        ("resu1ts", [7.5, 3]),
        ("xperiment", [3]),
        ("experimennt", [3]),
        ("secomd experimant", [3]),
        ("exparimant", []),
        ("nata", []),
        ("20452", []),
    ],
)
def test_one_wrong_letter_is_forgiven_in_a_long_word_on_screen(worded, words, expected):
    assert times(worded, written=words) == expected


def test_a_phrase_runs_on_into_the_line_below(worded):
    [hit] = worded.search('"the second experiment"')
    assert (hit.words, hit.box) == ("Results of the second experiment", pytest.approx((0.1, 0.1, 0.9, 0.22)))


def test_the_last_word_is_a_prefix_only_while_typing(worded):
    assert [highlighted(hit) for hit in worded.search('"good mor')] == [["Good morning"]]
    assert not worded.search('"good mor"')
    assert worded.count(Query((Step(written="experi"),), prefix=True)) == 1


def test_with_a_sketch_a_sentence_is_one_hit_and_a_logo_one_for_each_shot(worded):
    sketch = (Centroid(0.5, 0.5, (150, 100, 70)),)

    def worded_hits(**words):
        return sorted(
            (hit.start, hit.end) for hit in worded.search(Query((Step(centroids=sketch, **words),))) if hit.words
        )

    assert worded_hits(said="morning") == [(2.5, 4.5)]
    assert worded_hits(written="nasa") == [(0, 3), (3, 6), (6, 9)]


def test_a_sequence_runs_from_one_sentence_to_the_other(worded):
    [hit] = worded.search('"morning" > "river"')
    assert (hit.steps, hit.start, hit.end, hit.words) == ((2.5, 7), 2.5, 9, "Good morning, NASA.")


@pytest.mark.parametrize("inside", [(), "space.mp4", "trips"])
@pytest.mark.parametrize("words", ["the", "walrus", "nasa", "학교", "a"])
def test_reading_only_some_lines_of_a_common_word_changes_no_hit(worded, monkeypatch, words, inside):
    def best():
        query = Query((Step(f'"{words}'),), filters=Filters(inside=inside))
        return [Library(worded.folder).search(query, top) for top in (1, 2, 4, 20)]

    expected = best()
    monkeypatch.setattr(lookup, "_GREAT_MANY", 1)
    assert best() == expected


def test_text_that_stays_on_screen_from_span_to_span_is_one_line(library, films):
    video = films / "home.mp4"
    store(library, video, [on_screen(0, 4, "NASA"), on_screen(0, 1, "One", 0.5)], (0, 4))
    for _ in range(2):  # as after a kill
        store(library, video, [on_screen(4, 9, "NASA"), on_screen(4, 5, "One", 0.5)], (4, math.inf))
    found = [(line.text, line.start, line.end) for line in library.video(video).lines()]
    assert found == [("NASA", 0, 9), ("One", 0, 1), ("One", 4, 5)]


def test_a_video_tells_what_is_said_and_written_at_a_time(worded, films):
    video = worded.video(films / "home.mp4")
    assert set(video.lines()) == set(LINES["home.mp4"])
    assert [line.text for line in video.lines_at(4)] == [
        "Good morning, NASA.",
        "Results of the",
        "second experiment",
        "NASA",
    ]
    assert [video.line(time) for time in (4, 4.8, 5.5)] == ["Good morning, NASA.", None, "We came down"]


@given(st.text("aÉe\u0301ß½ 海にが'-학كَ"))
def test_words_are_placed_as_they_are_indexed(text):
    assert [word.folded for word in words_in(text)] == fold(text).split()


@given(st.text("ab", max_size=4), st.text("ab", max_size=4))
def test_one_letter_apart_is_an_edit_distance_of_one(one, other):
    edits = {one[:at] + new + one[at + gone :] for at in range(5) for new in ("", "a", "b") for gone in (0, 1)}
    assert one_letter_apart(one, other) == (other in edits - {one})
