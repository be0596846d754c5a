import time

import pytest

from shotfind.engine import ShotfindError
from shotfind.tui.screens.clips.mpv import open_in_mpv


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DISPLAY", "a stand-in")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_name_like_an_option_is_opened_as_a_file_at_its_time(programs):
    (programs / "mpv").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\" end > heard\n")
    (programs / "mpv").chmod(0o755)
    (video := programs / "--script=x $(y).mp4").touch()
    open_in_mpv(video.relative_to(programs), 61.5)
    heard, deadline = programs / "heard", time.monotonic() + 60
    while not (heard.exists() and heard.read_text().endswith("end\n")) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert heard.read_text().splitlines()[-4:-1] == ["--start=61.500", "--", str(video)]


def test_without_mpv_or_a_display_the_cause_is_named(programs, monkeypatch):
    with pytest.raises(ShotfindError, match="mpv is not installed"):
        open_in_mpv(programs, 0)
    monkeypatch.delenv("DISPLAY")
    with pytest.raises(ShotfindError, match="no display"):
        open_in_mpv(programs, 0)
