import json
import os
import subprocess
import sys

import pytest

from tests.terminals import run_in_terminal, scripted

REPORT = """
import json, os, select, sys
from shotfind.tui.terminal.detection import detect
found = vars(detect({}))
found["system"] = os.environ["TEXTUAL_COLOR_SYSTEM"]
found["heavy"] = sorted({{"numpy", "textual"}} & set(sys.modules))
print("REPORT" + json.dumps(found))
"""
SSH = {"SSH_CONNECTION": "set"}  # also makes the probe wait, however busy this machine is


def detected(answers, arguments="", environment=SSH, **terminal):
    shown = run_in_terminal(REPORT.format(arguments), answers, environment=environment, **terminal)
    sent, _, report = shown.partition("REPORT")
    return {**json.loads(report), "sent": sent}


@pytest.mark.parametrize(
    ("name", "sixel", "graphics"),
    [
        ("kitty(0.41.1)", False, "kitty"),
        ("kitty(1.0.0)", False, "kitty"),
        ("kitty(0.26.5)", False, "quadrants"),
        ("ghostty 1.1.3", False, "kitty"),
        ("WezTerm 20240203", True, "sixel"),
        ("Konsole 24.08", True, "sixel"),
        ("XTerm(379)", False, "quadrants"),
    ],
)
def test_each_terminal_gets_its_best_protocol_and_rgb_without_colorterm(name, sixel, graphics):
    found = detected(scripted(name, sixel))
    assert (found["graphics"], found["system"], found["cell_size"]) == (graphics, "truecolor", [10, 20])
    assert (found["typed"], found["heavy"], found["light"]) == ("", [], False)


@pytest.mark.parametrize(("answer", "system"), [("\x1bP1$r0;48:2::1:2:3m\x1b\\", "truecolor"), ("", "256")])
def test_a_nameless_terminal_is_asked_whether_it_keeps_rgb(answer, system):
    assert detected(scripted(others={"\x1bP$qm": answer}))["system"] == system


def test_reads_a_light_background_and_sixel_limits():
    limits = {"\x1b[?1;1;0S": "\x1b[?1;0;16S", "\x1b[?2;4;0S": "\x1b[?2;0;800;480S"}
    found = detected(scripted("XTerm(379)", True, "fd/f6/e3", limits))
    assert (found["light"], found["sixel_colors"], found["sixel_side"]) == (True, 16, 480)


@pytest.mark.parametrize(
    ("pixels", "graphics", "cell"), [((720, 432), "sixel", [9, 18]), ((0, 0), "quadrants", [8, 16])]
)
def test_sixel_needs_the_size_of_a_cell(pixels, graphics, cell):
    found = detected(scripted(sixel=True, others={"\x1b[16t": ""}), pixels=pixels)
    assert (found["graphics"], found["cell_size"]) == (graphics, cell)


def test_keys_typed_ahead_are_kept():
    assert detected(scripted("foot(1.16)"), typed="a café\r\x1b[A".encode())["typed"] == "a café\r\x1b[A"


def test_a_silent_terminal_is_asked_nothing_whose_late_answer_would_be_typed():
    found = detected({}, environment={})
    assert (found["sent"], found["graphics"], found["system"]) == ("\x1b[6n", "quadrants", "256")


def test_arguments_override_what_is_found():
    found = detected(scripted("kitty(0.41.1)"), "'sextants', '256'")
    assert (found["graphics"], found["truecolor"], found["system"]) == ("sextants", False, "256")


@pytest.mark.parametrize(("outer", "graphics"), [("\x1bP>|kitty(0.41.1)\x1b\\\x1b[?62;c", "kitty"), ("", "quadrants")])
def test_sees_through_a_tmux_on_the_far_side_of_ssh_if_that_allows_it(outer, graphics):
    found = detected(scripted("tmux 3.3a", others={"passthrough": outer}))
    assert (found["graphics"], found["tmux"]) == (graphics, True)


@pytest.mark.parametrize(
    ("pane", "sixel", "graphics", "asks_through"),
    [
        ("kitty(0.41.1)|RGB|on|1|1", False, "kitty", True),
        ("kitty(0.41.1)|RGB|on|1|0", False, "kitty", False),  # the answers would be typed into another pane
        ("kitty(0.41.1)|RGB|off|1|1", True, "quadrants", False),
        ("foot(1.16)|RGB,sixel|off|1|1", True, "sixel", False),
    ],
)
def test_respects_a_local_tmux(tmp_path, pane, sixel, graphics, asks_through):
    (tmp_path / "tmux").write_text(f'#!/bin/sh\n[ "$1" = display-message ] && echo "{pane}|0|0|off|1|1"')
    (tmp_path / "tmux").chmod(0o755)
    answers = scripted("tmux 3.5a", sixel, others={"passthrough": "\x1b[?62;c"})
    found = detected(answers, environment={"TMUX": "set", "PATH": str(tmp_path)})
    assert (found["graphics"], "\x1bPtmux;" in found["sent"]) == (graphics, asks_through)


def test_a_pipe_is_neither_written_to_nor_read():
    code = REPORT.format("") + "print(input())"
    environment = {**os.environ, "COLORTERM": "truecolor"}
    shown = subprocess.check_output([sys.executable, "-c", code], input="mine\n", text=True, env=environment)
    assert shown.startswith("REPORT")
    assert shown.endswith('"system": "truecolor", "heavy": []}\nmine\n')
