from pathlib import Path

from shotfind.engine import Hit, Line
from shotfind.tui.state.words.transcript import Transcript

VIDEO = Path("a.mp4")
LINES = [
    Line(0, 2, "We came down", "sidecar"),
    Line(0.1, 3.9, "we came down by the river", "speech"),
    Line(2, 4, "by the river.", "sidecar"),
    Line(5, 6, "Not subtitled.", "speech"),
]


def test_what_is_both_subtitled_and_transcribed_shows_once():
    assert Transcript(VIDEO, LINES).lines == [LINES[0], *LINES[2:]]
    assert Transcript(VIDEO, LINES, preferred="speech").lines == [LINES[1], LINES[3]]


def test_a_match_that_runs_on_is_highlighted_in_both_lines():
    hit = Hit(VIDEO, 0, 0, 4, 1, (0,), words="We came down by the river.", source="sidecar", highlights=((8, 15),))
    assert Transcript(VIDEO, LINES).matches([hit]) == {0: [(8, 12)], 1: [(0, 2)]}
