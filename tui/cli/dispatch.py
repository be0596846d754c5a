"""The `shotfind` command. Exit 0: done. 1: no hits, or some file failed. 2: bad usage or bad input."""

from __future__ import annotations

import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from shotfind.engine import ShotfindError
from shotfind.tui.cli.app import app
from shotfind.tui.cli.basket import basket
from shotfind.tui.cli.benchmark import benchmark
from shotfind.tui.cli.conventions import BAD_INPUT, INTERRUPTED, PIPE_CLOSED, say
from shotfind.tui.cli.doctor import doctor
from shotfind.tui.cli.duplicates import duplicates
from shotfind.tui.cli.export import export, with_basket_named
from shotfind.tui.cli.index import index
from shotfind.tui.cli.prune import prune
from shotfind.tui.cli.search import search
from shotfind.tui.cli.similar import similar
from shotfind.tui.cli.status import status
from shotfind.tui.cli.transcript import transcript
from shotfind.tui.cli.videos import videos

COMMANDS = (app, index, status, search, similar, duplicates, transcript, videos, prune, export, doctor, benchmark)
_OWN_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"shotfind {version('shotfind')}")
        raise typer.Exit


def _shotfind(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find a moment in hours of video. With no command, `shotfind [PATH...]` opens the app."""


def _parser(arguments: list[str]) -> typer.Typer:
    """Typer takes a while to prepare each command, so one that is named comes alone."""
    cli = typer.Typer(
        callback=_shotfind,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    named = [command for command in COMMANDS if arguments[:1] == [command.__name__]]
    for command in named or COMMANDS:
        cli.command()(command)
    if not named:
        cli.add_typer(basket)
    return cli


def run(arguments: Sequence[str]) -> int:
    try:
        cli = _parser(list(arguments))
        code = cli(with_basket_named(_with_command(list(arguments))), prog_name="shotfind", standalone_mode=False)
        sys.stdout.flush()
    except ShotfindError as error:
        say(f"shotfind: {error}")
        return BAD_INPUT
    except typer.TyperException as error:
        say(f"shotfind: {error.format_message().rstrip('.')}. See --help.")
        return BAD_INPUT
    except BrokenPipeError:
        return PIPE_CLOSED
    except SystemExit as ending:  # typer turns a closed pipe into status 1, which here means no hits
        if isinstance(ending.__context__, BrokenPipeError):
            return PIPE_CLOSED
        raise
    except OSError as error:
        say(f"shotfind: {error}")
        return BAD_INPUT
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    return int(code or 0)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the locale may lack a dash, or a file name's letters
    code = run(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)  # all is stored, and unloading the models would take longer than a search


def _with_command(arguments: list[str]) -> list[str]:
    """Name the default command, and move a leading --library behind the command that takes it."""
    skip = 2 if arguments[:1] == ["--library"] else int(bool(arguments) and arguments[0].startswith("--library="))
    library, rest = arguments[:skip], arguments[skip:]
    if rest and rest[0] in (basket.info.name, *(command.__name__ for command in COMMANDS)):
        return [rest[0], *library, *rest[1:]]
    return rest if rest and rest[0] in _OWN_OPTIONS else ["app", *arguments]
