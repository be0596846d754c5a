"""Clips from the JSON of `search` and `similar`, and from an export's own JSON and CSV."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import MAX_SECONDS, Clip
from shotfind.engine.export.lists.writing import TEXT_FIELDS, unguarded
from shotfind.engine.paths import absolute
from shotfind.engine.text import text_lines

COLUMNS = {"video", "start", "end"}
SEPARATORS = ",;\t|"
Entries = Iterator[tuple[str, Any]]  # where each stands in the file, and its fields

_JSON = json.JSONDecoder()
_NOT_SPACE = re.compile(r"\S")
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")


def read_clips(lines: Iterable[bytes]) -> list[Clip]:
    """The clips in JSON lines, a JSON array or a CSV table. A compilation's come in its own order."""
    data, ordered = b"".join(lines), []
    for place, fields in _table_entries(data) or _json_entries("\n".join(text_lines(data))):
        try:
            ordered.append((_clip(fields), _seconds(fields, "query_start", math.inf)))
        except ShotfindError as error:
            raise ShotfindError(f"{place}: {error}") from error
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            raise _unknown(place) from error
    return [clip for clip, _ in sorted(ordered, key=lambda pair: pair[1])]


def _unknown(place: str) -> ShotfindError:
    return ShotfindError(
        f"{place} is no JSON object or CSV header with a video, start and end: "
        "give `shotfind search --json`, `shotfind similar --json`, or a list that `shotfind export` wrote"
    )


def _json_entries(text: str) -> Entries:
    start, end, line = 0, 0, 1
    while following := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, following.start()), following.start()
        try:
            value, end = _JSON.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if isinstance(error, json.JSONDecodeError) and text[start] in "[{":
                raise ShotfindError(f"line {error.lineno} is not valid JSON: {error.msg}") from error
            raise _unknown(f"line {line}") from error
        if isinstance(value, list):
            yield from ((f"item {number} of the list at line {line}", item) for number, item in enumerate(value, 1))
        else:
            yield f"line {line}", value


def _table_entries(data: bytes) -> Entries | None:
    """None if there is no header. Spreadsheets may add titles and empty rows, and choose another separator."""
    try:
        # A file's name may be any bytes, and a note has line breaks of its own, so `text_lines` will not do.
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError:
        return None
    if text.lstrip().startswith(("{", "[")):
        return None
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        with suppress(ShotfindError):
            for _, cells in rows:
                if set(header := _names(cells)) >= COLUMNS:
                    return _table(rows, header, separator)
    return None


def _rows(text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield f"line {line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ShotfindError(f"line {line} is not valid CSV: {error}") from error


def _names(cells: list[str]) -> list[str]:
    return [cell.strip("\ufeff").strip().casefold() for cell in cells]


def _table(rows: Iterator[tuple[str, list[str]]], header: list[str], separator: str) -> Entries:
    for place, cells in rows:
        if _names(cells) == header:  # lists that were joined
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ShotfindError(f"{place} has more cells than the header: put quotes around any with {separator!r}")
        fields = dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))
        video = fields["video"] if os.path.lexists(fields["video"]) else fields["video"].strip()
        texts = {name: unguarded(fields.get(name, "")) for name in TEXT_FIELDS}
        if _NOT_UTF_8.search("".join(texts.values())) or (_NOT_UTF_8.search(video) and not os.path.lexists(video)):
            raise ShotfindError(f"{place} is not UTF-8 text: save the table as CSV UTF-8")
        if video and not (os.path.isabs(video) or os.path.lexists(os.path.expanduser(video))):  # such as a total
            raise ShotfindError(f"{place}: there is no video {video!r} here: give its whole path, or delete the row")
        times = {name: _number(fields.get(name, ""), separator, place) for name in ("time", "start", "end")}
        yield place, {"video": video, **times, **texts}


def _number(cell: str, separator: str, place: str) -> str | None:
    """With a decimal point, and without separators of thousands."""
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", cell.strip())
    if separator != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ShotfindError(f"{place}: {text} may be {text.replace(',', '.')} or {text.replace(',', '')}: write one")
    if text.rfind(",") > text.rfind("."):
        return text.replace(".", "").replace(",", ".")
    return text.replace(",", "") or None


def _clip(fields: dict[str, Any]) -> Clip:
    if fields["video"] == "":
        raise ShotfindError("it names no video")
    video = absolute(fields["video"])
    if "start" in fields or "end" in fields:
        if fields.get("state") == "changed":  # as `basket show` flags it; the file now has other frames at those times
            raise ShotfindError(f"{video} no longer shows what was marked: leave that clip out")
        start, end = _seconds(fields, "start"), _seconds(fields, "end")
    else:  # `similar` lists whole videos
        from shotfind.engine.export.sources import source

        start, end = 0.0, source(video).duration or MAX_SECONDS - 1
    note, words = ("" if fields.get(name) is None else str(fields[name]) for name in TEXT_FIELDS)
    return Clip(video, start, end, _seconds(fields, "time", start), note, words)


def _seconds(fields: dict[str, Any], name: str, default: float | None = None) -> float:
    value: Any = default if fields.get(name) is None else fields[name]
    try:
        return float(value)
    except (TypeError, ValueError):
        shown = "missing" if value is None else json.dumps(value, ensure_ascii=False)[:40]
        raise ShotfindError(f"its {name} is {shown}: give a number of seconds") from None
