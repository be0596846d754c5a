"""Build the WordNet tables that label search ships with.

    python scripts/wordnet_table.py WORDNET_FOLDER IMAGENET_IDS

WORDNET_FOLDER holds WordNet 3.0 (Debian's wordnet-base puts it in /usr/share/wordnet). IMAGENET_IDS lists the
1,000 ImageNet synset ids in order, one a line, as timm's data/_info/imagenet_synsets.txt does.
"""

import argparse
import gzip
import io
import math
import warnings
from collections import Counter
from itertools import takewhile
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from shotfind.engine.models import wordnet

LEXICAL_FILES = 45
THINGS = {"5", "6", "13", "17", "20"}  # the lexical files of animals, artifacts, food, objects and plants
NEAR = 1  # the most doubt at which a compound counts as naming a known synset
MAX_EXTRA_DOUBT = 4  # meanings this much less likely than a word's best are left out
PARTS_OF_SPEECH = dict(zip("12345", "nvara", strict=True))


class Reader(WordNetCorpusReader):
    """Reads a plain WordNet folder, which may lack the two files that nltk's own download adds."""

    def open(self, file):
        if file == "lexnames":
            return io.StringIO("".join(f"{number} {number} 0\n" for number in range(LEXICAL_FILES)))
        return super().open(file)

    def map_wn(self, version="wordnet"):
        return None


def read_counts(folder):
    """How often each word was tagged in WordNet's sample texts: by part of speech, and by noun sense."""
    by_part, by_sense = Counter(), Counter()
    for line in (folder / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        word, sense = key.split("%")
        by_part[word, PARTS_OF_SPEECH[sense[0]]] += int(count)
        by_sense[key] = int(count)
    return by_part, by_sense


def hypernyms(synset):
    return sorted(synset.hypernyms() + synset.instance_hypernyms(), key=lambda parent: parent.offset())


def name_of(reader, synset, by_sense):
    """The synset's usual word. If that mostly means something else: a longer form, or its kind too."""
    usual, *others = synset.lemma_names()
    longer = [word for word in others if usual.lower() in word.lower().split("_") and word[0].islower()]
    clear = [word for word in (usual, *longer) if reader.synsets(word, "n")[0] == synset]
    kinds = (above.lemmas()[0] for above in synset.closure(hypernyms))
    familiar = (kind.name() for kind in kinds if by_sense[kind.key()] and kind.name() != usual)
    return (clear[0] if clear else f"{usual} ({next(familiar)})").replace("_", " ")


def synset_lines(reader, known, by_sense):
    uses = Counter()
    for synset in known:
        name = name_of(reader, synset, by_sense)
        uses[name] += 1
        if uses[name] > 1:
            name += f" {uses[name]}"
        parents = " ".join(str(known[parent]) for parent in hypernyms(synset))
        yield f"n{synset.offset():08d}\t{name}\t{parents}\n"


def doubts(reader, word, known, by_sense):
    """For each known synset that the word leads to: how far up it lies, plus how rare the sense is."""
    lemmas = reader.lemmas(word, "n")
    common = [lemma for lemma in lemmas if not lemma.synset().instance_hypernyms()]  # not Stephen Crane
    counts = {lemma.synset(): by_sense[lemma.key()] + 1 for lemma in common or lemmas}
    found = {}
    for sense, count in counts.items():
        doubt, level = round(math.log2(max(counts.values()) / count) / 2), [sense]
        while not any(synset in known for synset in level):
            doubt, level = doubt + 1, [parent for synset in level for parent in hypernyms(synset)]
        for number in (known[synset] for synset in level if synset in known):
            found[number] = min(doubt, found.get(number, doubt))
    return {number: doubt for number, doubt in found.items() if doubt <= min(found.values()) + MAX_EXTRA_DOUBT}


def is_wanted(reader, word, doubt, by_part):
    """Whether a query that holds the word most likely means the noun."""
    if len(wordnet.words_of(word)) > 1:
        return doubt <= NEAR  # otherwise it is better read word by word: to WordNet, a white horse is a wave
    if doubt == 0 or reader.synsets(word, "n")[0].lexname() in THINGS:
        return True
    other_uses = [sum(by_part[base, part] for base in reader._morphy(word, part)) for part in "var"]
    return by_part[word, "n"] >= max(other_uses)


def nouns(reader, folder, known, by_part, by_sense):
    table = {}
    for word in sorted(reader.all_lemma_names("n")):
        found = doubts(reader, word, known, by_sense)
        if is_wanted(reader, word, min(found.values()), by_part):
            table.setdefault(" ".join(wordnet.words_of(word)), found)
    table["people"] = table["person"]  # WordNet files it as a group, which no picture shows
    for line in (folder / "noun.exc").read_text().splitlines():
        plural, base, *_ = (" ".join(wordnet.words_of(form)) for form in line.split())
        if base in table:
            table[plural] = table.get(plural, {}) | table[base]
    return table


def noun_lines(table):
    for noun, found in sorted(table.items()):
        yield noun + "\t" + " ".join(f"{number}:{doubt}" for number, doubt in found.items()) + "\n"


def licence(folder):
    with (folder / "data.noun").open() as file:
        header = takewhile(lambda line: line.startswith(" "), file)
        return "".join(line.strip().partition(" ")[2] + "\n" for line in header)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wordnet_folder", type=Path)
    parser.add_argument("imagenet_ids", type=Path)
    arguments = parser.parse_args()
    folder = arguments.wordnet_folder.resolve()
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):  # that other languages are missing
        reader = Reader(str(folder), None)

    ids = arguments.imagenet_ids.read_text().split()
    labels = [reader.synset_from_pos_and_offset("n", int(name[1:])) for name in ids]
    above = {synset for label in labels for synset in label.closure(hypernyms)} - set(labels)
    ordered = labels + sorted(above, key=lambda synset: synset.offset())
    known = {synset: number for number, synset in enumerate(ordered)}

    by_part, by_sense = read_counts(folder)
    wordnet.SYNSETS_FILE.write_text("".join(synset_lines(reader, known, by_sense)))
    text = "".join(noun_lines(nouns(reader, folder, known, by_part, by_sense)))
    wordnet.NOUNS_FILE.write_bytes(gzip.compress(text.encode(), mtime=0))
    wordnet.SYNSETS_FILE.with_name("wordnet_licence.txt").write_text(licence(folder))


if __name__ == "__main__":
    main()
