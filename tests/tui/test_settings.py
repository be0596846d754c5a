import re
import subprocess
import sys

import pytest

from scripts.keys_page import PAGE
from shotfind.engine import ShotfindError
from shotfind.tui.keymap import Keymap
from shotfind.tui.settings import Settings, read_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    path = tmp_path / "settings.toml"
    monkeypatch.setattr("shotfind.tui.settings.settings_path", lambda: path)
    monkeypatch.delenv("SHOTFIND_GRAPHICS", raising=False)
    return path


def test_without_a_file_the_defaults_hold(file):
    assert read_settings() == Settings()


def test_a_file_saved_on_windows_reads_the_same(file):
    file.write_bytes(b'\xef\xbb\xbfcolors = 256\r\nnovice = true\r\ntheme = "Light"\r\n[keys]\r\nmark = "x"\r\n')
    assert read_settings() == Settings(colors="256", novice=True, theme="light", keys={"mark": ["x"]})


def test_the_manuals_example_is_valid(file):
    file.write_text(re.search(r"```toml\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1])
    assert Keymap(read_settings().keys).all("mark") == "space F2"


def test_the_environment_overrides_the_graphics(file, monkeypatch):
    file.write_text('graphics = "kitty"')
    monkeypatch.setenv("SHOTFIND_GRAPHICS", "sixel")
    assert read_settings().graphics == "sixel"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('colours = "256"', "unknown setting 'colours': the nearest is 'colors'"),
        ('tile_size = "vast"', "use one of tiny, small"),
        ('[keys]\nmrak = "x"', "unknown key id 'mrak': the nearest is 'mark'"),
        ("[keys]\nmark = 3", "sets mark to 3"),
        ('keys = "vim"', r"write \[keys\]"),
        ("theme = dark", "line 1"),
    ],
)
def test_a_mistake_is_named(file, text, message):
    file.write_text(text + "\n")
    with pytest.raises(ShotfindError, match=message):
        read_settings()


def test_textual_is_not_imported_before_the_terminal_is_probed_nor_anything_heavy_before_the_first_paint():
    code = (
        "import sys, shotfind.tui.launch; assert 'textual' not in sys.modules; import shotfind.tui.app;"
        "print(*{'torch', 'transformers', 'numba', 'cv2', 'av', 'faiss', 'nltk'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
