"""Text as it is indexed and looked up: words without case, accents or vowel marks."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and hanzi
_UNSPACED_LETTER = re.compile(f"([{_UNSPACED}])")
_WORD = re.compile(f"[{_UNSPACED}]\u3099?\u309a?|[^ {_UNSPACED}]+")
# Accents; Hebrew's points; Arabic's vowel marks, hamza and tatweel.
_MARKS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"
)
_VARIANTS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
    | {"\u0671": "\u0627", "\u0649": "\u064a"}  # Arabic: alef wasla is alef, and alef maksura is yeh
)


class Word(NamedTuple):
    folded: str
    start: int  # its position in the text
    end: int


class _Separators(dict[int, int]):
    """For `str.translate`: all but letters, digits and marks become spaces, as for the tokenizer in schema.sql."""

    def __missing__(self, code: int) -> int:
        self[code] = code if unicodedata.category(chr(code))[0] in "LNM" else ord(" ")
        return self[code]


_SEPARATORS = _Separators()


def fold(text: str) -> str:
    """Its words, with a space between them. In scripts that have no spaces, each letter counts as a word."""
    plain = unicodedata.normalize("NFKD", text.translate(_SEPARATORS)).casefold()
    plain = unicodedata.normalize("NFC", _MARKS.sub("", plain).translate(_VARIANTS))
    return " ".join(_UNSPACED_LETTER.sub(r" \1 ", plain).translate(_SEPARATORS).split())


def words_in(text: str) -> list[Word]:
    """The words of `fold`, each with its position."""
    found = _WORD.finditer(text.translate(_SEPARATORS))
    return [Word(folded, *match.span()) for match in found for folded in fold(match[0]).split()]


def with_marks(text: str) -> str:
    """Without case, but with its accents and vowel marks."""
    return " ".join(unicodedata.normalize("NFKD", text).casefold().translate(_SEPARATORS).split())


def has_marks(text: str) -> bool:
    return bool(_MARKS.search(with_marks(text)))


def one_letter_apart(one: str, other: str) -> bool:
    """Whether one letter is wrong, missing or extra."""
    short, long = sorted((one, other), key=len)
    same = next((position for position, letter in enumerate(short) if letter != long[position]), len(short))
    return short != long and long[same + 1 :] == short[same + (len(short) == len(long)) :]
