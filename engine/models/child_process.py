"""Calls a function in a process of its own, so that the caller never imports torch.

On macOS, torch and faiss each load an OpenMP runtime, and the two crash in one process. multiprocessing does not
serve here, because it would run the main module of the calling program again.
"""

from __future__ import annotations

import os
import pickle
import pkgutil
import sys
from typing import Any

from shotfind.engine.errors import ShotfindError


def call_in_child(function: str, *arguments: object) -> Any:
    """The result of `function`, named as `package.module:name`. If the child dies, a ShotfindError says how."""
    import subprocess

    command = [sys.executable, "-P", "-m", __name__, function]  # -P: import nothing from the current folder
    child = subprocess.run(command, input=pickle.dumps(arguments), capture_output=True)
    if not child.stdout:
        lines = child.stderr.decode(errors="replace").strip().splitlines()
        cause = f"killed by signal {-child.returncode}" if child.returncode < 0 else "".join(lines[-1:])
        raise ShotfindError(f"torch's process failed ({cause}): check the free memory and torch's installation")
    result, error = pickle.loads(child.stdout)
    if error:
        raise error
    return result


def _answer(function: str) -> None:
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(2, 1)  # what libraries print must stay out of the reply
        try:
            pickle.dump((pkgutil.resolve_name(function)(*pickle.load(sys.stdin.buffer)), None), reply)
        except (OSError, ShotfindError) as error:
            pickle.dump((None, error), reply)


if __name__ == "__main__":
    _answer(sys.argv[1])
