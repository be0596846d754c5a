import json
import sys

import pytest

from shotfind.tui.cli import run
from tests.films import slideshow


@pytest.fixture
def similar(indexed, films, capsys):
    def call(*arguments):
        status = run(["similar", str(films / "home.mp4"), "--library", str(indexed), *arguments])
        return status, *capsys.readouterr()

    return call


def test_videos_come_best_first_and_without_the_query(similar, films):
    status, out, _ = similar("--json")
    found = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [line["video"] for line in found] == [str(films / "trips/garden.mp4"), str(films / "space.mp4")]
    assert found[0]["score"] > found[1]["score"]


def test_a_segment_has_both_spans(similar, films):
    segment = json.loads(similar("--mode", "segments", "--json")[1])
    assert [segment[name] for name in ("start", "end", "query_start", "query_end")] == [6, 9, 0, 3]
    _, out, err = similar("--mode", "segments")
    assert out.endswith(f"00:00–00:03 → 00:06–00:09  {films / 'trips/garden.mp4'} (unsure)\n")
    assert "espresso" in err


def test_no_match_exits_with_1(similar):
    assert similar("--mode", "segments", "--min-seconds", "5", "--json") == (1, "", "no match\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--weights", "1,2"], "four numbers"),
        (["--weights", "0,0,0,0"], "not all 0"),
        (["--min-seconds", "-1"], "from 0 up"),
        (["--in", "nowhere"], "no such file"),
    ],
)
def test_bad_input_gets_one_line(similar, arguments, cause):
    status, out, err = similar(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_shows_progress(indexed, tmp_path, capsys, monkeypatch, terminal):
    outside = slideshow(tmp_path / "outside.mp4", ["astronaut"], seconds=2)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert run(["similar", str(outside), "--library", str(indexed), "--json"]) == 0
    err = capsys.readouterr().err
    assert (err.startswith("\rreading the video 0%") and err.endswith("\r\x1b[K")) if terminal else err == ""
