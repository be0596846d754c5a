"""Reads the text of a query: `in:holiday beach -people "look at that" > a boat`."""

from __future__ import annotations

import re
from typing import NamedTuple

# A quote opens only at the start of a word, so 5" stays inches, and it may be unclosed, as while typing.
_SPECIAL = re.compile(
    r"""(?<!\S)(?:
        (?P<in>-?(?i:in):)(?:["“„](?P<name_phrase>[^"“”]*)(?:["“”]|$)|(?P<name>\S+))
      | -["“„](?P<unwanted_phrase>[^"“”]*)(?:["“”]|$)
      | ["“„](?P<quoted>[^"“”]*)(?:["“”]|$)
      | -(?P<unwanted>[^\W\d]\S*)
    )""",
    re.VERBOSE,
)


class Wording(NamedTuple):
    wanted: str
    unwanted: tuple[str, ...]
    quoted: tuple[str, ...]


class NameFilter(NamedTuple):
    """From `in:holiday -in:"old drafts"`."""

    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()


def read_names(text: str) -> NameFilter:
    names: tuple[list[str], list[str]] = [], []
    for match in _SPECIAL.finditer(text):
        if name := (match["name"] or match["name_phrase"] or "").strip():
            names[match["in"].startswith("-")].append(name)
    return NameFilter(*map(tuple, names))


def read_wording(text: str) -> Wording:
    specials = list(_SPECIAL.finditer(text))
    unwanted = (match["unwanted"] or match["unwanted_phrase"] or "" for match in specials)
    quoted = (match["quoted"] or "" for match in specials)
    return Wording(
        " ".join(_SPECIAL.sub(" ", text).split()),
        tuple(filter(None, map(str.strip, unwanted))),
        tuple(filter(None, map(str.strip, quoted))),
    )


def ends_in_open_quote(text: str) -> bool:
    unclosed = (match["quoted"] for match in _SPECIAL.finditer(text) if match.end("quoted") == len(text))
    return any(map(str.strip, unclosed))


def joined(first: str, second: str) -> str:
    """A quote that `first` leaves open is closed, or it would take `second` in."""
    is_open = any(match.end() > len(first) for match in _SPECIAL.finditer(f"{first} "))  # it would take in a space
    return " ".join(filter(None, (first + '"' * is_open, second)))


def split_steps(text: str) -> list[str]:
    """The text of each step. A `>` between quotes is no separator."""
    texts = [""]
    for piece in re.split(r'("[^"]*"|“[^”]*”|>)', text):
        if piece == ">":
            texts.append("")
        else:
            texts[-1] += piece
    return texts
