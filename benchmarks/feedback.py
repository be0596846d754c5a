"""Relevance feedback, with a simulated user.

    python benchmarks/feedback.py CAPTIONS [--keep DIR]

The library is a slideshow of the captioned pictures, under SigLIP 2. The user types a caption, or only its
first few words, for which the target lies below the top ten. In each round they look at the top 20 and mark
as closer the frame that ResNet-50 finds nearest to the target. The Bayesian update is the shipped one;
Rocchio's is run beside it on the same embeddings, with the rest of the page as its negative examples.
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import numpy as np
from text_recall import SECONDS_EACH, slideshow_library

from shotfind.engine import Query, Step
from shotfind.engine.search.scans import semantic

SHOWN, ROUNDS, MOST_TASKS = 20, 3, 200
ROCCHIO_NATS = (20, 40, 80)


def unit_vectors(library):
    snapshot = library._view().snapshot
    return semantic.vectors(snapshot, np.arange(0, snapshot.rows, SECONDS_EACH))


def ranking(library, step, pictures):
    """The pictures, best first, with their scores and frames."""
    hits = {}
    for hit in library.search(Query((step,)), 2 * pictures):
        hits.setdefault(int(hit.time // SECONDS_EACH), hit)
    return hits


def rank_in(order, target):
    return order.index(target) + 1 if target in order else len(order) + 1


def pick(order, judge, target, picked):
    return max(
        (shown for shown in order[:SHOWN] if shown not in picked), key=lambda shown: judge[shown] @ judge[target]
    )


def shipped(library, text, target, judge):
    """A target that has been picked keeps the rank at which it was shown."""
    picked, ranks = {}, []
    for _ in range(ROUNDS + 1):
        hits = ranking(library, Step(text, closer=tuple(picked.values())), len(judge))
        ranks.append(ranks[-1] if target in picked else rank_in(list(hits), target))
        chosen = pick(list(hits), judge, target, picked)
        picked[chosen] = hits[chosen].frame
    return ranks


def rocchio(library, text, target, judge, vectors, nats):
    scores = np.full(len(judge), -np.inf)
    for picture, hit in ranking(library, Step(text), len(judge)).items():
        scores[picture] = hit.score
    picked, ranks, page = [], [], vectors[np.argsort(-scores)[:SHOWN]].mean(axis=0)
    for _ in range(ROUNDS + 1):
        order = np.argsort(-scores).tolist()
        ranks.append(ranks[-1] if target in picked else rank_in(order, target))
        picked.append(pick(order, judge, target, picked))
        scores += nats * vectors @ (vectors[picked[-1]] - page)
    return ranks


def main(captions, work):
    with (captions / "captions.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    names = sorted({row["file"] for row in rows})
    library, other = slideshow_library(captions, work), slideshow_library(captions, work, "resnet50")
    vectors, judge = unit_vectors(library), unit_vectors(other)

    tasks = []
    for number in np.random.default_rng(0).permutation(len(rows)):
        text, target = " ".join(rows[number]["caption"].split()[:4]), names.index(rows[number]["file"])
        if rank_in(list(ranking(library, Step(text), len(names))), target) > 10:
            tasks.append((text, target))
        if len(tasks) == MOST_TASKS:
            break
    methods = {"shipped": lambda *task: shipped(library, *task, judge)}
    methods |= {f"rocchio {n}": lambda *task, n=n: rocchio(library, *task, judge, vectors, n) for n in ROCCHIO_NATS}
    for name, method in methods.items():
        medians = np.median([method(*task) for task in tasks], axis=0).tolist()
        print(json.dumps({"method": name, "tasks": len(tasks), "median_rank_by_round": medians}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captions", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the libraries, to use again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments.captions, arguments.keep or Path(temporary))
