import shlex
import subprocess

import pytest

from shotfind.engine.export.scp import fetch_command


@pytest.fixture(autouse=True)
def over_ssh(monkeypatch):
    monkeypatch.setenv("LOGNAME", "me")
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 22")


def test_there_is_no_command_without_ssh(monkeypatch, tmp_path):
    monkeypatch.delenv("SSH_CONNECTION")
    assert fetch_command([tmp_path / "a.mp4"]) is None


def test_a_whole_folder_is_fetched_as_one_at_any_address_and_port(monkeypatch, tmp_path):
    monkeypatch.setenv("SSH_CONNECTION", "::1 50000 ::1 2222")
    paths = [tmp_path / name for name in "abc"]
    for path in paths:
        path.touch()
    assert shlex.split(fetch_command(paths)) == ["scp", "-P", "2222", "-r", f"me@[::1]:{tmp_path}", "."]
    assert shlex.split(fetch_command(paths[:2]))[3:-1] == [f"me@[::1]:{path}" for path in paths[:2]]


@pytest.mark.parametrize("name", ["my clips", "it's $HOME; `x` *[a]", 'é"\\', "a\n\x1bb"])
def test_a_name_survives_the_shells_at_both_ends(tmp_path, name):
    (path := tmp_path / name).touch()
    command = fetch_command([path])
    remote = shlex.split(command)[1].removeprefix("me@127.0.0.1:")
    assert command.isprintable()
    assert subprocess.check_output(["sh", "-c", f"printf %s {remote}"]) == bytes(path)
