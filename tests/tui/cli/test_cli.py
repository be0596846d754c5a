import io
import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from shotfind.tui.cli import run
from tests.films import slideshow


@pytest.fixture
def shotfind(library, capsys, monkeypatch):
    monkeypatch.setenv("SHOTFIND_LIBRARY", str(library.folder))

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out, err

    return call


def test_search_prints_hits_best_first_with_their_thumbnails(shotfind, films, tmp_path):
    status, hits, _ = shotfind("search", "cat", "--json", "--top", 2, "--thumbnails", tmp_path / "small")
    assert status == 0
    assert {(hit["video"], hit["start"], hit["end"]) for hit in hits} == {
        (str(films / "home.mp4"), 0, 3),
        (str(films / "trips/garden.mp4"), 6, 9),
    }
    assert hits[0]["score"] >= hits[1]["score"]
    assert Image.open(hits[0]["thumbnail"]).size == (320, 180)
    _, hits, _ = shotfind("search", "rocket", "--json", "--thumbnails", tmp_path / "ranked")
    assert [hit["thumbnail"] for hit in hits] == sorted(map(str, (tmp_path / "ranked").iterdir()))


def test_weak_hits_are_flagged_and_good_leaves_them_out(shotfind):
    _, hits, _ = shotfind("search", "animal", "--json")
    assert [hit["weak"] for hit in hits[:2] + hits[-1:]] == [False, False, True]
    assert shotfind("search", "animal", "--json", "--good")[1] == [hit for hit in hits if not hit["weak"]]
    assert shotfind("search", "animal")[1].count("(weak)") == sum(hit["weak"] for hit in hits)


def test_a_batch_numbers_its_hits_and_keeps_to_in(shotfind, films, tmp_path):
    (tmp_path / "b.jsonl").write_text('{"text": "cat"}\n{"centroids": [{"x": 0.5, "y": 0.5, "color": "#808080"}]}\n')
    _, hits, _ = shotfind("search", "--batch", tmp_path / "b.jsonl", "--in", films / "trips", "--top", 1, "--json")
    assert [(hit["query"], hit["video"]) for hit in hits] == [(n, str(films / "trips/garden.mp4")) for n in (0, 1)]


def test_text_adds_to_each_query_of_a_batch(shotfind, films, tmp_path):
    (tmp_path / "b.txt").write_text("cat\nrocket\nrocket > cat\n")
    _, hits, _ = shotfind("search", "in:garden", "--batch", tmp_path / "b.txt", "--top", 1, "--json")
    assert {hit["video"] for hit in hits} == {str(films / "trips/garden.mp4")}
    assert [(hit["start"], hit["end"]) for hit in hits] == [(6, 9), (3, 6), (3, 9)]


def test_an_in_that_matches_no_file_says_so(shotfind, films):
    assert "nothing in *.mov has been indexed" in shotfind("search", "cat", "--in", "*.mov")[2]
    assert shotfind("search", "cat", "--in", "*.MP4", "--top", 1)[2] == ""
    assert shotfind("search", "cat", "--in", films.parent.name)[0] == 2  # it lies above the indexed folder


def test_a_batch_names_the_line_that_fails_while_searching(shotfind, tmp_path):
    (tmp_path / "b.txt").write_text('cat\n{"image": "gone.jpg"}\n')
    status, hits, err = shotfind("search", "--batch", tmp_path / "b.txt", "--top", 1, "--json")
    assert (status, len(hits)) == (2, 1)
    assert "line 2 of" in err


@pytest.mark.parametrize("name", ["garden.mp4", "trips", "trips/garden.mp4"])
def test_in_takes_a_name_that_the_library_has(shotfind, films, name):
    _, hits, _ = shotfind("search", "cat", "--in", name, "--json")
    assert {hit["video"] for hit in hits} == {str(films / "trips/garden.mp4")}


@pytest.mark.parametrize("path", ["~typo/a", "a" * 5000, "a\0"], ids=["no such user", "too long", "NUL"])
def test_an_impossible_path_is_exit_2_and_one_line(shotfind, path):
    searches = (["search", "cat", option] for option in ("--in", "--image", "--sketch", "--batch", "--thumbnails"))
    for arguments in (*searches, ["search", "cat", "--library"], ["similar"]):
        status, _, err = shotfind(*arguments, path)
        assert (status, err.count("\n")) == (2, 1), arguments


def test_preview_draws_the_hit(shotfind):
    _, out, _ = shotfind("search", "cat", "--top", 1, "--preview")
    assert out.count("\x1b[") > 100


def test_no_hits_is_exit_1(shotfind):
    assert shotfind("search", "--said", "anything")[:2] == (1, "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["search"],
        ["search", "cat", "--top", "0"],
        ["search", "cat", "--in", "nowhere"],
        ["search", "--sketch", "nowhere.json"],
        ["search", "--image", "nowhere.jpg"],
        ["search", "--colour"],
        ["index", "nowhere"],
        ["index", "--model", "alexnet"],
        ["index", "--model", "resnet50"],
        ["search", '"" >'],
        ["serch"],
    ],
    ids=" ".join,
)
def test_bad_usage_is_exit_2_and_one_line(shotfind, arguments):
    status, out, err = shotfind(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_index_reports_failures_and_names_stay_text(shotfind, tmp_path, pool):
    folder = tmp_path / "odd"
    folder.mkdir()
    odd = slideshow(folder / "plain.mp4", ["moon"]).rename(folder / "[b]\x1b[2J\n\udce9.mp4")
    (folder / "empty.mp4").touch()
    status, _, err = shotfind("index", folder)
    assert status == 1
    assert f"failed: {folder / 'empty.mp4'}" in err
    listed = {file["video"]: file for file in shotfind("videos", "--json")[1]}
    assert listed[str(odd)] == {"video": str(odd), "state": "ready", "reason": None, "duration": 3, "key_frames": 3}
    assert "\x1b" not in shotfind("videos")[1]


@pytest.mark.parametrize(("answer", "status", "left"), [("y\n", 0, 2), ("n\n", 0, 3), ("", 2, 3)])
def test_prune_lists_and_asks_first(shotfind, films, monkeypatch, answer, status, left):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert shotfind("prune", films / "trips")[:2] == (status, f"{films / 'trips/garden.mp4'}\n")
    assert len(shotfind("videos", "--json")[1]) == left


def test_library_may_come_before_the_command(shotfind, tmp_path):
    assert shotfind("--library", tmp_path / "new", "videos", "--json")[1] == []


def test_version_and_completion(shotfind, monkeypatch):
    assert shotfind("--version")[1].startswith("shotfind 0.")
    for name, value in {"_SHOTFIND_COMPLETE": "complete_bash", "COMP_WORDS": "shotfind sea", "COMP_CWORD": "1"}.items():
        monkeypatch.setenv(name, value)
    assert subprocess.check_output([sys.executable, "-m", "shotfind.tui"], text=True).split() == ["search"]


@pytest.mark.parametrize("arguments", [["videos"], ["search", "--batch", "many.jsonl"], ["index", "--progress-json"]])
def test_a_closed_pipe_ends_quietly(library, arguments, tmp_path):
    (tmp_path / "many.jsonl").write_text('{"text": "cat"}\n' * 200)
    command = [sys.executable, "-m", "shotfind.tui", *arguments, "--library", library.folder]
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        ended = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, cwd=tmp_path, timeout=120)
    assert (ended.stderr, ended.returncode) == (b"", 141)
