"""Queries as JSON, for `--sketch`, `--batch` and the app's saved queries."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, fields, is_dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, get_args

from shotfind.engine.errors import ShotfindError
from shotfind.engine.paths import absolute, possible_name
from shotfind.engine.search.query.query import (
    Centroid,
    Color,
    ColorModel,
    Detail,
    Filters,
    Frame,
    Importance,
    Query,
    Step,
    Thing,
)
from shotfind.engine.text import text_lines
from shotfind.engine.whole_file import whole_file

FORMAT_VERSION = 1
MAX_FILE_BYTES = 32_000_000
LIST_START = re.compile(r'\[\s*(\{|"|$)')  # but "[music] plays" is text
REMARK = re.compile(r"//|#(\s|#|$)|```")  # but "#sunset" is text
T = TypeVar("T")
Reader = Callable[[Any], Any]


def read_query(path: str | Path) -> Query:
    """Relative paths in the file are taken from its folder, or else from the current one."""
    lines = _read_lines(path)
    with _blamed(str(path)):
        return _query(_parse("\n".join(lines)), absolute(path).parent)


def read_queries(path: str | Path) -> dict[int, Query]:
    """One query a line, as JSON or plain text, by line number from 0. Blank lines and remarks are passed over."""
    queries, folder = {}, absolute(path).parent
    for number, line in enumerate(map(str.strip, _read_lines(path))):
        with _blamed(f"{path}, line {number + 1}"):
            if LIST_START.match(line):
                raise ShotfindError("this begins a JSON list: write one query a line, without [ ] and commas")
            if line.startswith("{"):
                queries[number] = _query(_parse(line), folder)
            elif "\0" in line:
                raise ShotfindError("this is not text: write one query a line")
            elif line and not REMARK.match(line):
                queries[number] = Query().with_text(line)
    if not queries:
        raise ShotfindError(f"{path} holds no query: write one a line")
    return queries


def write_query(query: Query, path: str | Path) -> None:
    """On one line, so that saved queries can be joined into a batch. The file appears whole or not at all."""
    described = {"version": FORMAT_VERSION} | _plain(query)
    if len(query.steps) == 1:
        described |= described.pop("steps", [{}])[0]
    try:
        with whole_file(absolute(path)) as draft:
            draft.write_text(json.dumps(described) + "\n")
    except OSError as error:
        raise ShotfindError(f"cannot write {path}: {error.strerror}") from error


def _plain(value: Any) -> Any:
    """As JSON has it, without the fields that have their defaults."""
    if isinstance(value, Centroid):
        return asdict(value) | {"color": "#" + bytes(value.color).hex()}
    if is_dataclass(value):
        kind: Any = type(value)
        defaults = {} if isinstance(value, Frame | Thing) else vars(kind())
        present = ((field.name, getattr(value, field.name)) for field in fields(value))
        return {name: _plain(part) for name, part in present if name not in defaults or part != defaults[name]}
    if isinstance(value, tuple | frozenset):
        return [_plain(part) for part in (sorted(value) if isinstance(value, frozenset) else value)]
    if isinstance(value, Path):
        return str(value.absolute())
    return value.isoformat() if isinstance(value, date) else value


def _read_lines(path: str | Path) -> list[str]:
    try:
        with absolute(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ShotfindError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise ShotfindError(f"{path} is larger than a query file may be, {MAX_FILE_BYTES // 10**6} MB")
    with _blamed(str(path)):
        return text_lines(data)


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}" if "\n" in text else f"column {error.colno}"
        raise ShotfindError(f'not JSON ({error.msg}, {position}): write it like {{"text": "a boat"}}') from error
    except (RecursionError, ValueError) as error:
        raise ShotfindError("not a query: it is nested too deeply, or has a huge number") from error


def _query(described: Any, folder: Path) -> Query:
    def path(value: Any) -> Path:
        beside = folder / os.path.expanduser(_of(str, value))
        return beside if os.path.exists(beside) else absolute(value)

    def pattern(value: Any) -> str:
        return str(path(value)) if os.path.exists(folder / possible_name(_of(str, value))) else str(value)

    def frame(value: Any) -> Frame:
        return _build(Frame, value, {"video": path, "time": _number})

    def image(value: Any) -> Frame | Path | str | None:
        if isinstance(value, dict):
            if value.get("box") is None:
                return frame({name: part for name, part in value.items() if name != "box"})
            return _build(Detail, value, {"video": path, "time": _number, "box": _each(_number)})
        return value or None if not _of(str, value) or is_url(value) else path(value)

    step_fields: dict[str, Reader] = {
        "text": _text,
        "said": _text,
        "written": _text,
        "centroids": _each(lambda value: _build(Centroid, value, {"x": _number, "y": _number, "color": _color})),
        "things": _each(lambda value: _build(Thing, value, {"x": _number, "y": _number, "text": _text})),
        "edges": _each(_each(_pair)),
        "image": image,
        "closer": _each(frame),
        "further": _each(frame),
    }
    filter_fields: dict[str, Reader] = {
        "inside": _each(pattern),
        "excluded_videos": _each(path),
        "excluded_scenes": _each(frame),
        "recorded_from": _date,
        "recorded_until": _date,
        "inverted": lambda value: _of(bool, value),
    }
    query_fields: dict[str, Reader] = {
        "steps": _each(lambda value: _build(Step, value, step_fields)),
        "within": _pair,
        "importance": lambda value: _build(Importance, value, dict.fromkeys(vars(Importance()), _whole)),
        "filters": lambda value: _build(Filters, value, filter_fields),
        "labels": lambda value: _of(bool, value),
        "ignored_meanings": lambda value: frozenset(_each(_text)(value)),
        "color_model": _color_model,
        "prefix": lambda value: _of(bool, value),
    }
    described = dict(_of(dict, described))
    if _number(described.pop("version", FORMAT_VERSION)) > FORMAT_VERSION:
        raise ShotfindError("it was saved by a newer shotfind: upgrade shotfind")
    own = {name: described.pop(name) for name in step_fields if name in described}
    if own and described.get("steps"):
        raise ShotfindError(f"{next(iter(own))!r} stands beside 'steps': move it into a step")
    query = _build(Query, described, query_fields, also=step_fields)
    if "steps" in described and not own:
        return query
    step = _build(Step, own, step_fields)
    return replace(query, steps=(step,)).with_text(step.text)


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _build(kind: Callable[..., T], value: Any, readers: Mapping[str, Reader], also: Mapping[str, Reader] = {}) -> T:
    arguments = {}
    for name, part in _of(dict, value).items():
        if name not in readers:
            raise ShotfindError(f"there is no field {name!r}: use {', '.join([*also, *readers])}")
        if part is not None:
            with _blamed(name):
                arguments[name] = readers[name](part)
    try:
        return kind(**arguments)
    except TypeError:
        missing = ", ".join(name for name in readers if name not in arguments)
        raise ShotfindError(f"{_shown(value)} lacks {missing}") from None


def _each(read: Reader) -> Reader:
    return lambda value: tuple(map(read, _of(list, value)))


def _of(kind: type[T], value: Any) -> T:
    if not isinstance(value, kind):
        wanted = {dict: "an object in {}", list: "a list in []", str: "text in quotes", bool: "true or false"}
        raise ShotfindError(f"{_shown(value)} should be {wanted[kind]}")
    return value


def _text(value: Any) -> str:
    return _of(str, value)


def _number(value: Any) -> float:
    if type(value) not in (int, float) or abs(value) > 1e12 or math.isnan(value):
        raise ShotfindError(f"{_shown(value)} should be a number")
    return float(value)


def _whole(value: Any) -> float:
    return int(value) if _number(value).is_integer() else float(value)


def _pair(value: Any) -> tuple[float, float]:
    if len(_of(list, value)) != 2:
        raise ShotfindError(f"{_shown(value)} should be a list of two numbers")
    return _number(value[0]), _number(value[1])


def _color(value: Any) -> Color:
    from PIL import ImageColor

    name = _of(str, value).strip()
    try:
        red, green, blue, *_ = ImageColor.getrgb(f"#{name}" if re.fullmatch("[0-9a-fA-F]{6}", name) else name)
    except ValueError:
        raise ShotfindError(f'{_shown(value)} is no colour: write it like "#70a8e0"') from None
    return red, green, blue


def _date(value: Any) -> date:
    try:
        return date.fromisoformat(_of(str, value))
    except ValueError:
        raise ShotfindError(f'{_shown(value)} is no date: write it like "2024-07-31"') from None


def _color_model(value: Any) -> str:
    if value not in get_args(ColorModel):
        raise ShotfindError(f"{_shown(value)} should be one of {', '.join(get_args(ColorModel))}")
    return str(value)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:59]}…"


@contextmanager
def _blamed(origin: str) -> Iterator[None]:
    try:
        yield
    except ShotfindError as error:
        raise ShotfindError(f"{origin}: {error}") from None
