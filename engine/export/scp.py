"""The command that brings exported files to the user's own machine."""

import getpass
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path


def fetch_command(paths: Sequence[Path]) -> str | None:
    """An scp line to run at the other end of this SSH connection, if there is one."""
    connection = os.environ.get("SSH_CONNECTION", "").split()
    if len(connection) != 4 or not paths:
        return None
    _, _, address, port = connection
    host = f"{getpass.getuser()}@" + (f"[{address}]" if ":" in address else address)
    options = [] if port == "22" else ["-P", port]
    folder = paths[0].parent
    if len(paths) > 1 and set(paths) == set(folder.iterdir()):
        options, paths = [*options, "-r"], [folder]
    return shlex.join(["scp", *options, *(f"{host}:{_remote(path)}" for path in paths), "."])


def _remote(path: Path) -> str:
    """The server expands a path once more, as a pattern. What cannot be typed is matched by a wildcard."""
    return re.sub(r"[^\w/.-]", lambda m: "\\" + m[0] if m[0].isprintable() else "*", str(path.absolute()))
