"""`shotfind basket`."""

from __future__ import annotations

import mimetypes
import sys
from dataclasses import replace
from typing import Annotated

import typer

from shotfind.engine import Basket, Clip, Library, ShotfindError, absolute
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, AsJson, LibraryFolder, print_json, say
from shotfind.tui.cli.export import clips_in_list, export_basket
from shotfind.tui.printable import counted, exact_clock, printable
from shotfind.tui.state.basket.sizes import length_of, size_of, usable

_RESTORE = "`shotfind basket restore`"

basket = typer.Typer(name="basket", invoke_without_command=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(metavar="NAME")]
NameOrCurrent = Annotated[str | None, typer.Argument(metavar="NAME", help="Default: the current basket.")]


@basket.callback()
def _basket(context: typer.Context, library: LibraryFolder = None) -> int:
    """List, fill, empty and export the baskets of marked clips."""
    if context.invoked_subcommand is None:
        return list_baskets(library=library)
    context.default_map = {context.invoked_subcommand: {"library": library}}
    return DONE


@basket.command("list")
def list_baskets(as_json: AsJson = False, library: LibraryFolder = None) -> int:
    """List the baskets. * is the current one."""
    baskets = Library(library).baskets
    current = baskets.current
    for one in baskets:
        marks = list(one)
        if as_json:
            sizes = {"clips": len(usable(marks)), "seconds": length_of(marks)}
            print_json({"name": one.name, **sizes, "current": one == current, "read_only": one.read_only})
        else:
            name = one.name + " (read-only)" * one.read_only
            print(printable(f"{'*' if one == current else ' '} {name:24} {size_of(marks)}"))
    return DONE


@basket.command()
def show(name: NameOrCurrent = None, as_json: AsJson = False, library: LibraryFolder = None) -> int:
    """List a basket's clips, in order."""
    chosen = _chosen(Library(library), name)
    marks = list(chosen)
    for number, mark in enumerate(marks, 1):
        if as_json:
            print_json({field: getattr(mark, field) for field in ("video", "time", "start", "end", "note", "state")})
        else:
            span = f"{exact_clock(mark.start)}–{exact_clock(mark.end)} {mark.end - mark.start:7.2f} s"
            state = "" if mark.state == "present" else f" ({mark.state})"
            print(printable(f"{number:3}  {span}  {mark.video}{state}  {' '.join(mark.note.split())}").rstrip())
    if not marks:
        say(f"the basket {chosen.name} is empty")
    return DONE if marks else NOTHING_OR_FAILED


@basket.command()
def add(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="Default: stdin.")] = None,
    to: Annotated[str | None, typer.Option(metavar="NAME", help="This basket, which is made if need be.")] = None,
    library: LibraryFolder = None,
) -> int:
    """Add hits, lists of clips, or whole videos.

    Hits are the JSON lines of `search` or `similar`, and lists are JSON or CSV, as `export` writes them.
    """
    opened = Library(library)
    clips = list(dict.fromkeys(clip for file in files or ["-"] for clip in _clips_in(file, opened)))
    if not clips:
        say("nothing to add: there are no hits in that")
        return NOTHING_OR_FAILED
    target = opened.basket if to is None else opened.baskets.create(to, exist_ok=True)
    added = target.extend(clips).added
    there = f"; {len(clips) - added:,} had been marked already" if added < len(clips) else ""
    say(f"Added {counted(added, 'clip')} to {target.name}{there}. It holds {size_of(list(target))}.")
    return DONE


def _clips_in(file: str, library: Library) -> list[Clip]:
    if file == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise ShotfindError("name a list of clips, or pipe in `shotfind search --json`")
    path = absolute(file)
    is_named_like_a_video = (mimetypes.guess_type(path)[0] or "").startswith("video/")
    if is_named_like_a_video or (library.knows(path) and not path.is_dir()):
        return [Clip(path, 0, library.video(path).duration, 0)]
    return [_within_its_video(clip, library) for clip in clips_in_list(file, "--to")]


def _within_its_video(clip: Clip, library: Library) -> Clip:
    if clip.start > (duration := library.video(clip.video).duration):
        raise ShotfindError(f"{clip.video} ends at {duration:g} s, before {clip.start:g} s")
    return replace(clip, end=min(clip.end, duration))


@basket.command()
def empty(name: NameOrCurrent = None, library: LibraryFolder = None) -> int:
    """Take all clips out of a basket."""
    chosen = _chosen(Library(library), name)
    say(f"Emptied {chosen.name}. {_RESTORE} brings the clips back." if chosen.clear() else f"{chosen.name} is empty.")
    return DONE


@basket.command()
def new(name: Name, library: LibraryFolder = None) -> int:
    """Make a basket, and switch to it."""
    baskets = Library(library).baskets
    say(f"The current basket is {baskets.switch(baskets.create(name)).name}.")
    return DONE


@basket.command()
def switch(name: Name, library: LibraryFolder = None) -> int:
    """Make a basket the current one."""
    baskets = Library(library).baskets
    say(f"The current basket is {baskets.switch(baskets[name]).name}.")
    return DONE


@basket.command()
def rename(name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW")], library: LibraryFolder = None) -> int:
    """Rename a basket."""
    baskets = Library(library).baskets
    baskets.rename(baskets[name], new_name)
    return DONE


@basket.command()
def delete(name: Name, library: LibraryFolder = None) -> int:
    """Delete a basket."""
    baskets = Library(library).baskets
    baskets.delete(baskets[name])
    say(f"Deleted {name}. {_RESTORE} with its name brings it back.")
    return DONE


@basket.command()
def restore(name: NameOrCurrent = None, library: LibraryFolder = None) -> int:
    """Bring back a deleted basket, or the clips last taken out of one."""
    baskets = Library(library).baskets
    change = baskets.current.restore() if name is None else baskets.restore(name)
    say(f"Brought back {counted(change.added, 'clip')}.")
    return DONE if change else NOTHING_OR_FAILED


basket.command("export")(export_basket)


def _chosen(library: Library, name: str | None) -> Basket:
    return library.basket if name is None else library.baskets[name]
