import json
import os

import av
import pytest

from shotfind.engine import Mark
from shotfind.tui.cli import run


@pytest.fixture
def shotfind(monkeypatch, capsys, tmp_path):
    monkeypatch.delenv("SSH_CONNECTION", raising=False)

    def shotfind(*arguments, stdin=None):
        (tmp_path / "stdin").write_text(stdin or "")
        with open(os.devnull if stdin is None else tmp_path / "stdin") as stream:
            monkeypatch.setattr("sys.stdin", stream)
            return run(list(map(str, arguments))), *capsys.readouterr()

    return shotfind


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
