import av

from shotfind.tui.cli import run
from shotfind.tui.settings import settings_path
from shotfind.tui.terminal.graphics.kitty import PLACEHOLDER
from tests.terminals import Kitty, read_sixel, run_in_terminal, scripted

DOCTOR = "from shotfind.tui.cli import run; run(['doctor'])"
SSH = {"SSH_CONNECTION": "set"}


def test_describes_the_machine_and_the_library(indexed, capsys):
    assert run(["doctor", "--library", str(indexed)]) == 0
    report = capsys.readouterr().out
    for fact in (f"PyAV {av.__version__}", "resnet18 downloaded", "30 key-frames", "3 ready", str(settings_path())):
        assert fact in report
    assert "\x1b" not in report


def test_creates_nothing(tmp_path, capsys):
    assert run(["doctor"]) == 0
    assert "empty: run `shotfind index FOLDER`" in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []


def test_reports_bad_settings_and_goes_on(capsys):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text('graphics = "ascii"')
    assert run(["doctor"]) == 1
    *_, settings, terminal = capsys.readouterr().out.splitlines()
    assert "sets graphics to 'ascii'" in settings
    assert terminal.startswith("terminal")


def test_draws_the_test_card_in_kitty():
    terminal = Kitty()
    terminal.write(run_in_terminal(DOCTOR, scripted("kitty(0.41.1)"), environment=SSH))
    assert terminal.uploads == 1
    assert terminal.written.count(PLACEHOLDER) == 43 * 12


def test_draws_the_test_card_in_sixel():
    card = read_sixel(run_in_terminal(DOCTOR, scripted("foot(1.16)", sixel=True), environment=SSH))
    assert card.shape == (240, 430, 3)
    assert card[96, 215].min() > 240  # the disc


def test_says_what_to_set_in_tmux():
    assert "set -g allow-passthrough on" in run_in_terminal(DOCTOR, scripted("tmux 3.3a"), environment=SSH)
