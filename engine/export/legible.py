"""Users' text, made fit for formats that cannot hold every character."""

import re

# Control characters but the tab and the line feed, the bytes of names that are not UTF-8, and what XML forbids.
_ILLEGIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Every kind of line break becomes a line feed."""
    return _ILLEGIBLE.sub("\ufffd", "\n".join(text.splitlines()))


def one_line(text: str) -> str:
    return legible(text).replace("\n", " ")
