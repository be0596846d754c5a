"""What the recogniser made of a line, and how two readings of one line compare."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, combinations
from statistics import fmean

_MIN_CONFIDENCE = 0.75
_MIN_SHORT_CONFIDENCE = 0.95  # texture often passes for two or three letters
_DOUBTFUL = 0.5, 0.985  # confidences, between which another reading is likely to be better
_SURE = 0.9  # the chance of a letter that is taken at its word
_ALIKE = 0.7  # difflib's ratio between two readings of the same letters, at least


@dataclass(frozen=True)
class Reading:
    text: str
    chances: tuple[float, ...]  # that each character is right

    @classmethod
    def of(cls, text: str, chances: Sequence[float] | None = None) -> Reading:
        """With single spaces, and none at the ends. Without chances, any letter may be wrong."""
        kept = [position for word in re.finditer(r"\S+\s?", text.rstrip()) for position in range(*word.span())]
        own = tuple(chances[position] if chances else _MIN_CONFIDENCE for position in kept)
        return cls("".join(text[position] for position in kept), own)

    @cached_property
    def letters(self) -> str:
        """And digits, in lower case."""
        return "".join(character.lower()[0] for character in self.text if character.isalnum())

    @cached_property
    def confidence(self) -> float:
        return fmean(self._letter_chances or [0])

    @property
    def is_text(self) -> bool:
        length = len(self.letters)
        return length > 1 and self.confidence >= (_MIN_CONFIDENCE if length > 3 else _MIN_SHORT_CONFIDENCE)

    @property
    def is_doubtful(self) -> bool:
        is_middling = _DOUBTFUL[0] < self.confidence < _DOUBTFUL[1]
        return is_middling and len(self.letters) > 3 and min(self._letter_chances) < _SURE

    @property
    def worth(self) -> float:
        """Of two readings of a line, the fuller and surer has more."""
        return len(self.letters) * max(self.confidence - _MIN_CONFIDENCE, 0)

    def resembles(self, other: Reading) -> bool:
        return SequenceMatcher(None, self.letters, other.letters, autojunk=False).ratio() >= _ALIKE

    def agrees_with(self, other: Reading) -> bool:
        """Whether they differ only where one is unsure. "Step 12" and "Step 13", clearly read, are two lines."""
        if self.letters == other.letters:
            return True
        return self.resembles(other) and all(
            kind == "equal" or min(self._least_chance(*positions[:2]), other._least_chance(*positions[2:])) < _SURE
            for kind, *positions in SequenceMatcher(None, self.letters, other.letters, autojunk=False).get_opcodes()
        )

    def is_part_of(self, whole: Reading) -> bool:
        """A longer part may have its first and last letter cut through."""
        missing = len(whole.letters) - len(self.letters)
        inner = self.letters[1:-1] if len(self.letters) > 4 and missing > 1 else self.letters
        return missing > 0 and inner in whole.letters

    def cuts_a_word_of(self, whole: Reading) -> bool:
        """So that it is no line of its own. One letter is not enough: "Part I" is one, beside "Part II"."""
        joints = accumulate((len(word.letters) for word in whole._words()), initial=0)
        is_whole_words = any(self.letters == whole.letters[start:stop] for start, stop in combinations(joints, 2))
        return len(whole.letters) - len(self.letters) > 1 and not is_whole_words

    def mended_by(self, other: Reading) -> Reading:
        """With each word that the other reading spells a little differently, and is surer of."""
        words = self._words()
        spelt = {word.letters for word in words}
        rivals = [word for word in other._words() if word.letters not in spelt]
        for number, word in enumerate(words):
            alike = [rival for rival in rivals if len(rival.letters) >= len(word.letters) and rival.agrees_with(word)]
            words[number] = max([word, *alike], key=lambda one: math.prod(one._letter_chances))
        chances = [chance for word in words for chance in (*word.chances, 1.0)]
        return Reading.of(" ".join(word.text for word in words), chances)

    def _words(self) -> list[Reading]:
        return [Reading(word[0], self.chances[slice(*word.span())]) for word in re.finditer(r"\S+", self.text)]

    def _least_chance(self, start: int, stop: int) -> float:
        """Of those letters, or of the two beside a letter that is missing."""
        return min(self._letter_chances[start:stop] or self._letter_chances[max(start - 1, 0) : stop + 1])

    @cached_property
    def _letter_chances(self) -> list[float]:
        return [chance for character, chance in zip(self.text, self.chances, strict=True) if character.isalnum()]
