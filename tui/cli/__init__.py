"""The command line: one file for each command."""

import gc

# Modules are no garbage, and to look for some among them would slow every command's start.
gc.disable()
try:
    from shotfind.tui.cli.dispatch import main, run
finally:
    gc.freeze()
    gc.enable()

__all__ = ["main", "run"]
