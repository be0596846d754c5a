import re
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

from rich.style import Style
from textual import _compositor, _xterm_parser
from textual.app import App
from textual.drivers._writer_thread import WriterThread
from textual.drivers.linux_driver import LinuxDriver
from textual.widget import Widget

from shotfind.tui.terminal import internals

STYLE_SLOTS = "_ansi _attributes _bgcolor _color _hash _link _link_id _meta _null _set_attributes _style_definition"
PRIVATE_NAMES = {
    "App": "_batch_count _clipboard _display _driver _handle_exception",
    "Widget": "_bindings.key_to_bindings _dispatch_message",
    "LinuxDriver": "_writer_thread",
    "WriterThread": "_queue",
    "_xterm_parser": "XTermParser.feed",
    "_compositor": "ChopsUpdate LayoutUpdate",
    "Style": f"_make_ansi_codes {STYLE_SLOTS}",
}


async def test_textual_and_rich_still_have_every_private_name_that_is_used():
    owners = [app := App(), Widget(), LinuxDriver(app), WriterThread(sys.stderr), _xterm_parser, _compositor, Style()]
    gone = []
    for owner, (kind, names) in zip(owners, PRIVATE_NAMES.items(), strict=True):
        for name in names.split():
            try:
                attrgetter(name)(owner)
            except AttributeError:
                gone.append(f"{kind}.{name}")
    assert gone == []


def test_a_cell_style_fills_every_slot_of_richs_style():
    assert sorted(Style.__slots__) == STYLE_SLOTS.split()


def test_no_other_file_of_the_app_reaches_for_a_private_name():
    ours = Path(internals.__file__)
    private = re.compile(r"(?<!\bself)(?<!\bos)\._(?!_|replace\b)\w+")
    files = [file for file in ours.parent.parent.rglob("*.py") if file != ours]
    assert len(files) > 50
    texts = {file: file.read_text("utf-8") for file in files}
    used = [(file, name) for file, text in texts.items() for name in private.findall(text)]
    assert [(file.name, name) for file, name in used if f"def {name[1:]}(" not in texts[file]] == []  # or it is our own


def test_printing_a_picture_does_not_import_textual():
    code = "import sys, shotfind.tui.terminal.inline; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
