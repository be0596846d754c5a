"""Writes the tables in docs/keys.md from the app's table of keys: python scripts/keys_page.py"""

from itertools import chain, groupby
from pathlib import Path

from shotfind.tui.keymap import Keymap
from shotfind.tui.keys import SCOPES

PAGE = Path(__file__).parent.parent / "docs" / "keys.md"
HEADING = "## Every key\n"


def tables() -> str:
    keymap, lines = Keymap({}), []
    for title, scopes in groupby(SCOPES.values(), lambda scope: scope.title):
        lines += ["", f"### {title}", "", "| Key | Does | Id |", "| --- | --- | --- |"]
        for key in chain.from_iterable(scope.keys for scope in scopes):
            names = " ".join(f"`{name.replace('^', 'ctrl+')}`" for name in keymap.all(key.id).split())
            lines.append(f"| {names} | {key.tooltip} | `{key.id}` |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text("utf-8").partition(HEADING)[0] + HEADING + tables(), "utf-8")
