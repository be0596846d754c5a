from pathlib import Path

from shotfind.tui.widgets.lines import shortened_path


def test_a_path_at_home_starts_with_a_tilde_and_a_long_one_keeps_its_end(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    assert shortened_path(Path("/home/ada/Videos/a.mp4"), 30) == "~/Videos/a.mp4"
    assert shortened_path(Path("/home/adam/a\x1b.mp4"), 30) == "/home/adam/a\ufffd.mp4"
    assert shortened_path(Path("/mnt/disk/Videos/a.mp4"), 10) == "…eos/a.mp4"
