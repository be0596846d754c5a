"""`shotfind similar`."""

from __future__ import annotations

import os
from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import (
    DESCRIPTORS,
    Algorithm,
    Library,
    Match,
    Mode,
    Semantic,
    ShotfindError,
    SimilarOptions,
    Weights,
    absolute,
)
from shotfind.tui.cli.conventions import (
    DONE,
    NOTHING_OR_FAILED,
    AsJson,
    Inside,
    LibraryFolder,
    Top,
    check_inside,
    empty_library,
    print_json,
    say,
    show_status,
)
from shotfind.tui.printable import printable, span

_DEFAULT = SimilarOptions()
_DEFAULT_WEIGHTS = ",".join(map(str, astuple(_DEFAULT.weights)))


def similar(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="It need not be in the library.")],
    mode: Annotated[
        Mode, typer.Option(help="Similar videos, copied segments, or VIDEO rebuilt from the library's pieces.")
    ] = _DEFAULT.mode,
    min_seconds: Annotated[float, typer.Option(metavar="S", help="The shortest segment.")] = _DEFAULT.min_seconds,
    max_gap: Annotated[float, typer.Option(metavar="S", help="The longest gap in a segment.")] = _DEFAULT.max_gap,
    weights: Annotated[
        str, typer.Option(metavar="C,T,S,M", help="How much colour, texture, semantic and motion count.")
    ] = _DEFAULT_WEIGHTS,
    algorithm: Annotated[Algorithm, typer.Option(help="How whole videos are scored.")] = _DEFAULT.algorithm,
    semantic: Annotated[Semantic, typer.Option(help="What the semantic descriptor is.")] = _DEFAULT.semantic,
    start: Annotated[float, typer.Option(metavar="S", help="Ask about VIDEO from this time.")] = _DEFAULT.start,
    end: Annotated[float, typer.Option(metavar="S", help="Up to this time.", show_default=False)] = _DEFAULT.end,
    inside: Inside = None,
    top: Top = 10,
    as_json: AsJson = False,
    library: LibraryFolder = None,
) -> int:
    """Find videos like VIDEO, or trace its footage to the source."""
    patterns = tuple(inside or ())
    options = SimilarOptions(
        mode, top, min_seconds, max_gap, _read_weights(weights), algorithm, semantic, start, end, patterns
    )
    opened = Library(library)
    check_inside(opened, patterns)
    if os.path.isfile(absolute(video)) and not opened.summary().videos:
        say(empty_library(opened))
        return NOTHING_OR_FAILED
    try:
        results = opened.similar(video, options, _show_progress)
    finally:
        show_status("")
    if results.labels and not as_json:
        say(f"labels: {', '.join(results.labels)}")
    for match in results:
        (_print_fields if as_json else _print_line)(match, mode != "videos")
    for note in results.notes + (() if results else ("no match",)):
        say(note)
    return DONE if results else NOTHING_OR_FAILED


def _show_progress(fraction: float) -> None:
    show_status(f"reading the video {fraction:.0%}" if fraction < 1 else "comparing")


def _read_weights(text: str) -> Weights:
    try:
        return Weights(**dict(zip(DESCRIPTORS, map(float, text.split(",")), strict=True)))
    except ValueError:
        raise ShotfindError(f"--weights {text}: give four numbers, for {', '.join(DESCRIPTORS)}") from None


def _print_fields(match: Match, with_spans: bool) -> None:
    spans = ("start", "end", "query_start", "query_end", "unsure") if with_spans else ()
    print_json({name: getattr(match, name) for name in ("video", "score", *spans, "offline")})


def _print_line(match: Match, with_spans: bool) -> None:
    spans = f"{span(match.query_start, match.query_end)} → {span(match.start, match.end)}  "
    remarks = " (offline)" * match.offline + " (unsure)" * match.unsure
    print(f"{match.score:7.2f}  {spans * with_spans}{printable(match.video)}{remarks}")
