import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Line, ShotfindError, format_transcript, subtitle_track
from shotfind.engine.media.subtitles import sidecar_lines

SAID = Line(3599.9996, 3602, "Good morning.", "speech", ((0, 3600), (5, 3600.5)))
WRITTEN = Line(1, 2.5, "Chapter 2", "screen", box=(0, 0, 1, 0.5))


def test_each_format():
    lines = [WRITTEN, SAID]
    assert format_transcript(lines) == "00:00:01  [on screen] Chapter 2\n01:00:00  Good morning.\n"
    assert format_transcript([SAID], "srt") == "1\n01:00:00,000 --> 01:00:02,000\nGood morning.\n\n"
    assert (
        format_transcript([SAID], "vtt") == "WEBVTT\n\n01:00:00.000 --> 01:00:02.000\nGood <01:00:00.500>morning.\n\n"
    )
    objects = [json.loads(line) for line in format_transcript(lines, "json").splitlines()]
    assert [(one["kind"], one["box"], one["word_times"]) for one in objects] == [
        ("written", [0, 0, 1, 0.5], []),
        ("said", None, [[0, 3600], [5, 3600.5]]),
    ]
    with pytest.raises(ShotfindError, match="no transcript format"):
        format_transcript(lines, "doc")


MARKUP = ["<i>", "</b>", "&amp;", "a", "-->", "<00:00:01.500>", "00:00:05,000 --> 00:00:06,000", "1"]


@pytest.mark.parametrize(("format", "pieces"), [("srt", [*MARKUP, r"\N"]), ("vtt", MARKUP[:6])])
@given(data=st.data())
def test_text_that_looks_like_markup_is_read_back_as_text(tmp_path_factory, format, pieces, data):
    text = " ".join(["Say", *data.draw(st.lists(st.sampled_from(pieces), max_size=4, unique=True))])
    path = tmp_path_factory.getbasetemp() / f"markup.{format}"
    path.write_text(format_transcript([Line(1, 2, text.replace(" ", "\n\n", 1), "speech")], format), "utf-8-sig")
    assert [line.text.replace("\u2060", "") for line in sidecar_lines(path)] == [text]


def test_a_player_gets_one_source():
    assert subtitle_track([WRITTEN, replace(SAID, source="sidecar"), SAID]) == [SAID]
    assert subtitle_track([WRITTEN]) == [WRITTEN]
