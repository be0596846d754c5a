import json
import signal
import subprocess
import sys
import time

import av
import pytest

from shotfind.engine import Mark
from shotfind.tui.cli import run
from tests.films import slideshow


def test_marked_hits_are_exported_in_the_format_that_the_name_asks_for(shotfind, library, films, tmp_path):
    library.basket.add(Mark(films / "home.mp4", 4, 3, 5.5))
    status, out, err = shotfind("export", "--library", library.folder, "--to", path := tmp_path / "a.json")
    assert (status, out, err) == (0, f"{path}\n", "Exported 1 marked hit to 1 file.\n")
    assert json.loads(path.read_text()) == [{"video": str(films / "home.mp4"), "time": 4, "start": 3, "end": 5.5}]


def test_a_search_piped_in_becomes_one_video_with_a_line_to_fetch_it(shotfind, indexed, tmp_path, monkeypatch):
    _, hits, _ = shotfind("search", "cat", "--library", indexed, "--top", 2, "--json")
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 22")
    status, _, err = shotfind("export", "--to", path := tmp_path / "cats.mp4", stdin=hits)
    assert status == 0
    assert err.endswith(f"@127.0.0.1:{path} .\n")
    with av.open(path) as container:
        assert len(list(container.decode(video=0))) == 60  # two scenes of three seconds


def test_a_named_basket_goes_out_as_a_table_and_comes_back_with_its_notes(shotfind, library, films, tmp_path):
    library.baskets.create("Reel 2").add(Mark(films / "home.mp4", 4, 3.1, 5.5, "=best\ntake"))
    out, folder = tmp_path / "out", ("--library", library.folder)
    assert shotfind("export", "--basket", "reel 2", "--format", "csv", "--to", out, *folder, stdin="")[0] == 0
    _, printed, _ = shotfind("export", out / "Reel_2.csv", "--format", "json", "--handles", 1, "--to", out, *folder)
    assert printed == f"{out / 'Reel_2.json'}\n"
    [row] = json.loads((out / "Reel_2.json").read_text())
    assert (row["start"], row["end"], row["note"]) == (2.1, 6.5, "=best\ntake")
    assert "no basket 'other'" in shotfind("export", "--basket", "other", *folder)[2]
    assert "--basket" in shotfind("export", "Reel 2", *folder)[2]


@pytest.mark.parametrize(
    ("words", "written"),
    [
        (["export", "--basket=-reel"], "reel.json"),
        (["export", "--basket", "CLIPS"], "clips.json"),
        (["export", "--basket"], "clips.json"),
        (["basket", "export", "clips", "--name", "cut"], "cut.json"),
        (["export", "--basket", ""], None),
        (["export", "list.csv", "--basket"], None),
    ],
)
def test_a_basket_is_named_in_the_usual_ways_of_options(shotfind, library, films, tmp_path, words, written):
    for basket in (library.basket, library.baskets.create("-reel")):
        basket.add(Mark(films / "home.mp4", 4, 3, 5))
    status, out, _ = shotfind(*words, "--format", "json", "--to", tmp_path, "--library", library.folder, stdin="")
    assert (status, out) == ((0, f"{tmp_path / written}\n") if written else (2, ""))


@pytest.mark.parametrize(("name", "start"), [("a.html", b"<!DOCTYPE html>"), ("a.edl", b"# mpv"), ("a.MKV", b"\x1aE")])
def test_the_ending_chooses_the_format(shotfind, films, tmp_path, name, start):
    hit = json.dumps({"video": str(films / "home.mp4"), "start": 0, "end": 0.2})
    assert shotfind("export", "--to", tmp_path / name, stdin=f"{hit}\n{hit}")[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_search_without_hits_does_not_export_the_basket(shotfind, library, films, tmp_path):
    library.basket.add(Mark(films / "home.mp4", 4, 3, 5.5))
    arguments = "export", "--library", library.folder, "--to", tmp_path / "a.json"
    assert shotfind(*arguments, stdin="")[0] == 1
    assert shotfind(*arguments, "--basket", stdin="")[0] == 0


def test_with_nothing_to_export_the_status_is_one(shotfind, tmp_path):
    status, out, err = shotfind("export", "--to", tmp_path / "out")
    assert (status, out) == (1, "")
    assert "nothing to export" in err


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"), [([], "home.mp4  0:04\n", "--json"), (["--format", "gif"], "", "'stills'")]
)
def test_bad_input_gets_one_line(shotfind, arguments, stdin, cause):
    status, _, err = shotfind("export", *arguments, stdin=stdin)
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err


@pytest.mark.parametrize("piped", [False, True])
def test_a_hit_in_a_replaced_file_is_left_out_and_an_offline_one_is_listed(shotfind, archive, tmp_path, piped):
    replaced, offline, kept = videos = [archive.videos / name for name in ("home.mp4", "space.mp4", "trips/garden.mp4")]
    for video in videos:
        archive.library.basket.add(Mark(video, 4, 3, 5))
    slideshow(replaced, ["moon"], 9)
    offline.unlink()
    hits = "\n".join(json.dumps({"video": str(video), "start": 3, "end": 5}) for video in videos) if piped else None
    status, _, err = shotfind("export", "--library", archive.library.folder, "--to", tmp_path / "a.json", stdin=hits)
    assert status == 1
    assert f"{replaced}: it has changed" in err
    assert [row["video"] for row in json.loads((tmp_path / "a.json").read_text())] == [str(offline), str(kept)]


def test_with_stdin_closed_the_marked_hits_are_exported(library, films, tmp_path, monkeypatch):
    library.basket.add(Mark(films / "home.mp4", 4, 3, 5.5))
    monkeypatch.setattr("sys.stdin", None)  # as Python leaves it after <&-
    assert run(["export", "--library", str(library.folder), "--to", str(tmp_path / "a.csv")]) == 0


def test_losing_the_terminal_leaves_no_part_of_a_file(films, tmp_path):
    (tmp_path / "hits").write_text(f"{json.dumps({'video': str(films / 'home.mp4'), 'start': 0, 'end': 9})}\n" * 500)
    command = [sys.executable, "-m", "shotfind.tui", "export", "--to", tmp_path / "out/reel.mp4"]
    with (
        open(tmp_path / "hits") as hits,
        subprocess.Popen(
            command, stdin=hits, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
        ) as export,
    ):
        while export.poll() is None and not any(tmp_path.glob("out/.*")):
            time.sleep(0.02)
        export.send_signal(signal.SIGHUP)
    assert (export.returncode, list((tmp_path / "out").iterdir())) == (130, [])
