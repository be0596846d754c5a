"""`shotfind search`."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TextIO

import typer

from shotfind.engine import ColorModel, Hit, Library, Query, ShotfindError, absolute, is_url, read_queries, read_query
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
)
from shotfind.tui.printable import clock, printable, span

_PREVIEW_CELLS = 48, 13
_SYNTAX = (
    'Quote it as a whole. a > b is a sequence, -word pushes away, "words" are said or written, '
    "and in:NAME keeps to the videos and chapters of that name."
)


def search(
    text: Annotated[list[str] | None, typer.Argument(metavar="TEXT", help=_SYNTAX)] = None,
    sketch: Annotated[Path | None, typer.Option(metavar="FILE", help="A query file, as the app saves it.")] = None,
    image: Annotated[str | None, typer.Option(metavar="FILE", help="An example picture, or its URL.")] = None,
    labels: Annotated[bool, typer.Option("--labels", help="Match TEXT by ImageNet labels and WordNet.")] = False,
    said: Annotated[str | None, typer.Option(metavar="WORDS", help="Words in subtitles or speech.")] = None,
    written: Annotated[str | None, typer.Option(metavar="WORDS", help="Words on screen.")] = None,
    batch: Annotated[Path | None, typer.Option(metavar="FILE", help="One query a line: text or JSON.")] = None,
    inside: Inside = None,
    color_model: Annotated[ColorModel | None, typer.Option(help="How sketched colours are scored.")] = None,
    top: Top = 10,
    good: Annotated[bool, typer.Option("--good", help="Leave out the hits that are weak matches.")] = False,
    as_json: AsJson = False,
    preview: Annotated[bool, typer.Option("--preview", help="Draw each hit in the terminal.")] = False,
    thumbnails: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each hit's thumbnail here.")] = None,
    library: LibraryFolder = None,
) -> int:
    """Find moments by text, sketch, example, or what is said."""
    if sketch and batch:
        raise ShotfindError("--sketch and --batch both give the query: use one of them")
    words = " ".join(text or ())
    if not (words.strip() or sketch or image or batch or (said or "").strip() or (written or "").strip()):
        raise ShotfindError("nothing to search for: give TEXT, --sketch, --image, --said, --written or --batch")
    opened = Library(library)
    check_inside(opened, inside or ())
    queries = read_queries(batch) if batch else {0: read_query(sketch) if sketch else Query()}

    def completed(query: Query) -> Query:
        if inside and query.filters.inverted:
            raise ShotfindError("the query's filters are inverted, which would turn --in round: drop one of them")
        query = query.with_more_text(words) if words else query
        first = query.steps[0]
        example = (image if is_url(image) else absolute(image)) if image else first.image
        return replace(
            query,
            steps=(
                replace(first, image=example, said=said or first.said, written=written or first.written),
                *query.steps[1:],
            ),
            labels=labels or query.labels,
            color_model=color_model or query.color_model,
            filters=replace(query.filters, inside=tuple(inside or query.filters.inside)),
        )

    draw = _picture_printer(opened, sys.stderr if as_json else sys.stdout) if preview else None
    found, notes = False, dict[str, None]()
    for number, query in queries.items():
        which = f"line {number + 1} of {batch}" if batch else "the query"
        try:
            results = opened.search(completed(query), top)
        except ShotfindError as error:
            if batch:
                raise ShotfindError(f"{which}: {error}") from error
            raise
        if not results.ranked:
            if not batch:
                raise ShotfindError(f"{which} describes nothing, or only with importance 0")
            notes[f"{which} describes nothing, and was passed over"] = None
            continue
        hits = [hit for hit in results if not (good and hit.weak)]
        found |= bool(hits)
        notes |= dict.fromkeys(results.notes)
        if results.weak and not batch:
            notes["even the best hit is a weak match"] = None
        for rank, hit in enumerate(hits, 1):
            extras: dict[str, object] = {"query": number} if batch else {}
            if thumbnails:
                place = (f"{number:0{len(str(max(queries)))}}-" if batch else "") + f"{rank:0{len(str(top))}}"
                extras["thumbnail"] = _write_thumbnail(opened, hit, place, absolute(thumbnails))
            (_print_fields if as_json else _print_line)(hit, extras)
            if draw:
                draw(hit)
    if not found:
        nothing = "no good hits" if good else "no hits"
        notes[nothing if opened.summary().videos else empty_library(opened)] = None
    for note in notes:
        say(note)
    return DONE if found else NOTHING_OR_FAILED


def _print_fields(hit: Hit, extras: dict[str, object]) -> None:
    print_json(vars(hit) | {"kind": hit.kind} | extras)


def _print_line(hit: Hit, extras: dict[str, object]) -> None:
    query = f"{extras['query']:>4}  " if "query" in extras else ""
    moments = " > ".join(map(clock, hit.steps))
    name = printable(hit.video) + " (offline)" * hit.offline + " (weak)" * hit.weak
    words = f"  {hit.kind}: {printable(hit.words)}" if hit.words else ""
    print(f"{query}{hit.score:7.2f}  {moments}  [{span(hit.start, hit.end)}]  {name}{words}")


def _write_thumbnail(library: Library, hit: Hit, place: str, folder: Path) -> Path:
    """Named for its place, so that it sorts by rank, and for its content, so that it can replace no other file."""
    video = library.video(hit.video)
    jpeg = video.jpeg(video.index_at(hit.time))
    stem = "".join(char if char.isalnum() else "_" for char in hit.video.stem)[:40]
    path = folder / f"{place}-{stem}-{hit.time:.0f}s-{hashlib.sha256(jpeg).hexdigest()[:10]}.jpg"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg)
    except OSError as error:
        raise ShotfindError(f"cannot write thumbnails to {folder}: {error.strerror}") from error
    return path


def _picture_printer(library: Library, stream: TextIO) -> Callable[[Hit], None]:
    from shotfind.tui.settings import read_settings
    from shotfind.tui.terminal.detection import detect
    from shotfind.tui.terminal.inline import printed

    settings = read_settings()
    terminal = detect(settings.graphics, settings.colors)

    def show(hit: Hit) -> None:
        video = library.video(hit.video)
        for time in hit.steps:
            print(printed(video.thumbnail(video.index_at(time)), *_PREVIEW_CELLS, terminal), file=stream)

    return show
