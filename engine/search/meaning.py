"""An entry in the checklist of label search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Meaning:
    """One thing that a word of the query may mean, as the library knows it (thesis §6.3.2)."""

    id: str  # the WordNet synset that is searched for
    word: str  # as in the query
    name: str
    belief: float = 1.0  # less for a rare sense of the word, and for one that had to be generalised
