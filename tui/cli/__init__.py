"""The command line: one file for each command."""

from shotfind.tui.cli.dispatch import main, run

__all__ = ["main", "run"]
