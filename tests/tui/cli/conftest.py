import os

import pytest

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
