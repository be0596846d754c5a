"""LxTube's table VII: precision and recall at 5 of its 20 engines, and of shotfind's default.

    python benchmarks/lxtube_table.py FOOTAGE --work DIR

FOOTAGE holds clips and labels.csv (file, class). Each clip of a class with at least six is a query. DIR keeps
the two libraries between runs. As in the paper, SC is the ImageNet probabilities and a mix weighs all alike.
"""

import argparse
import csv
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

from shotfind.engine import IndexOptions, Library, SimilarOptions, Weights

TOP = 5
SEGMENTATIONS = {"VS": IndexOptions(), "MPEG": IndexOptions(segmentation="codec", motion=True)}
ALGORITHMS = {"WS": "sum", "GSA": "graph"}
FEATURES = dict(zip(["C", "T", "SC", "M"], np.eye(4).tolist(), strict=True)) | {"C+T+SC+M": [1, 1, 1, 1]}
CANDIDATES = [
    SimilarOptions(top=TOP, semantic=semantic, weights=Weights(*weights))
    for semantic in ("embedding", "labels", "both")
    for weights in [(0, 0, 1, 0), (0, 1, 9, 0), (0, 1, 3, 0), (1, 4, 34, 1), (1, 2, 16, 1), (1, 1, 1, 1)]
]


def read_labels(table, footage):
    with open(table, newline="") as file:
        return {(footage / row["file"]).resolve(): row["class"] for row in csv.DictReader(file)}


class Queries:
    def __init__(self, footage):
        self.class_of = read_labels(footage / "labels.csv", footage)
        sizes = Counter(self.class_of.values())
        self.paths = [path for path, name in self.class_of.items() if sizes[name] > TOP]
        self.classes = np.array([self.class_of[path] for path in self.paths])
        self.relevant = np.array([sizes[name] - 1 for name in self.classes])

    def good(self, library, options):
        """For each query, how many of its results are of its class."""
        results = (library.similar(path, options) for path in self.paths)
        found = [[self.class_of[match.video] for match in matches] for matches in results]
        return np.array([names.count(name) for names, name in zip(found, self.classes, strict=True)])


def table(libraries, queries):
    precisions = {}
    for number, engine in enumerate(product(SEGMENTATIONS, ALGORITHMS, FEATURES), 1):
        segmentation, algorithm, feature = engine
        weights = Weights(*FEATURES[feature])
        options = SimilarOptions(top=TOP, weights=weights, algorithm=ALGORITHMS[algorithm], semantic="labels")
        good = queries.good(libraries[segmentation], options)
        precisions[engine] = good.mean() / TOP
        print(f"E{number:<3}{' '.join(engine):<20}P {precisions[engine]:.3f}  R {(good / queries.relevant).mean():.3f}")
    return precisions


def conclusions(precisions):
    """The paper's figs. 6 to 8: the mean precision of the engines that share a choice."""
    for choices, papers_best in ((SEGMENTATIONS, "VS"), (FEATURES, "C+T+SC+M"), (ALGORITHMS, "GSA")):
        means = {name: np.mean([p for engine, p in precisions.items() if name in engine]) for name in choices}
        verdict = "holds" if max(means, key=means.get) == papers_best else "does not hold"
        print(f"{papers_best} is best: {verdict};", ", ".join(f"{name} {mean:.3f}" for name, mean in means.items()))


def cross_validate(library, queries):
    """Each class is scored with the candidate that does best on the other classes."""
    precisions = np.array([queries.good(library, options) / TOP for options in CANDIDATES])
    for options, row in zip(CANDIDATES, precisions, strict=True):
        print(f"{options.semantic:<10}{np.round(options.weights.shares, 3)!s:<28}P {row.mean():.3f}")
    chosen = [precisions[:, queries.classes != name].mean(axis=1).argmax() for name in queries.classes]
    print(f"chosen on the other classes: P {precisions[chosen, range(len(chosen))].mean():.3f}")
    print(f"the default: P {queries.good(library, SimilarOptions(top=TOP)).mean() / TOP:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    queries, libraries = Queries(arguments.footage), {}
    for name, options in SEGMENTATIONS.items():
        libraries[name] = Library(arguments.work / name)
        libraries[name].index(arguments.footage, options)
        print(f"{name}: {libraries[name].summary().key_frames} key-frames; {len(queries.paths)} queries")
    conclusions(table(libraries, queries))
    cross_validate(libraries["VS"], queries)


if __name__ == "__main__":
    main()
