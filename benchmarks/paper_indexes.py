"""The shipped scans beside the papers' indexes, at equal recall of the top 1,000 key-frames.

    python benchmarks/paper_indexes.py LIBRARY

An index gets its cheapest setting that keeps as many of them as the scan does, to within 0.01.
Times are CPU time for one edit or query, through to its best rows. Queries are simulated. A scan scores every
key-frame, as fusion, sequences and filters need; an index scores only some, and is a second copy of the data.
A library made by perturbing a few real rows is tightly clustered, which favours the indexes.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from faiss.contrib.clustering import two_level_clustering
from region_grid import RegionGrid

from shotfind.engine import Centroid, Edge
from shotfind.engine.descriptors import embedding, lab, signature
from shotfind.engine.descriptors.edges import LINES, line_map
from shotfind.engine.indexing.analyses.descriptors import EDGES, SIGNATURE
from shotfind.engine.models.model import DEFAULT_MODEL
from shotfind.engine.search.fusion import best_rows, fuse
from shotfind.engine.search.rankers import color
from shotfind.engine.search.scans import edges, semantic
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.snapshot import Snapshot

QUERIES = 12
CENTROIDS = 4
CHUNK = 1 << 15  # rows
Search = Callable[[Any], np.ndarray]  # from a query to its best rows
Read = Callable[[np.ndarray], np.ndarray]  # from rows to their vectors


class Contest:
    """Queries, with the exact score of every row for each."""

    def __init__(self, name: str, queries: Sequence[Any], exact: np.ndarray, edits: int = 1) -> None:
        self.name, self.queries, self.exact, self.edits = name, queries, exact, edits
        self.recall = 0.99  # lowered where the scan, which enters first, is not exact
        self.top = min(1000, exact.shape[1] // 100)
        self.cutoffs = np.partition(exact, -self.top)[:, -self.top]

    def enter(self, method: str, settings: Iterable[tuple[str, Search]], cost: str = "none") -> None:
        """Print the first of the settings that reaches `self.recall`, or else the last."""
        for setting, search in settings:
            recall, seconds = self._measure(search)
            row = [self.name, method, setting, f"{recall:.3f}", f"{seconds * 1000 / self.edits:.1f}", cost]
            if recall >= self.recall:
                break
        self.recall = min(self.recall, recall - 0.01) if method == "scan" else self.recall
        print(f"| {' | '.join(row)} |", flush=True)

    def best(self, scores: np.ndarray) -> np.ndarray:
        return best_rows(scores[: self.exact.shape[1]], self.top)[: self.top]

    def _measure(self, search: Search) -> tuple[float, float]:
        search(self.queries[0])  # compiles, and pages in
        began = time.process_time()
        found = [search(query) for query in self.queries]
        seconds = (time.process_time() - began) / len(found)
        kept = [np.sum(self.exact[i, rows[rows >= 0]] >= self.cutoffs[i]) for i, rows in enumerate(found)]
        return np.mean(kept) / self.top, seconds


def centroid_contest(snapshot: Snapshot, random: np.random.Generator) -> None:
    signatures = snapshot.column(SIGNATURE)
    total, part = np.empty((2, len(signatures) * signatures.shape[-1]), np.float32)

    def summed(score: Callable[..., None], sketch: list[Centroid]) -> np.ndarray:
        total[:] = 0
        for centroid in sketch:
            score(centroid, out=part)
            np.add(total, part, out=total)
        return total[: snapshot.rows]

    def contest(model: str) -> Contest:
        scan = partial(color.centroid_scores, signatures, model=model)
        exact = np.array([summed(scan, sketch).copy() for sketch in sketches])
        contest = Contest(f"centroid of {CENTROIDS}, {model}", sketches, exact, CENTROIDS)
        contest.enter("scan", [("", lambda sketch: contest.best(summed(scan, sketch)))])
        return contest

    def in_range(limit: float, sketch: list[Centroid]) -> np.ndarray:
        return thesis.best(summed(partial(grid.scores, limit=limit), sketch))

    sketches = [sketch_of(row, random) for row in snapshot.take(SIGNATURE, sample(snapshot, QUERIES, random))]
    contest("likelihood")
    thesis = contest("thesis-b")
    began = time.process_time()
    grid = RegionGrid(signatures)
    settings = ((f"range {limit}", partial(in_range, limit)) for limit in range(10, 201, 5))
    thesis.enter("grid (§5.1.3)", settings, cost(began, grid.bytes))


def sketch_of(row: np.ndarray, random: np.random.Generator) -> list[Centroid]:
    regions = signature.decode(row)
    salience = regions[:, signature.SALIENCE].astype(float) ** 2
    chosen = random.choice(regions, CENTROIDS, p=salience / salience.sum())
    recalled = random.normal(chosen[:, : signature.RADIUS], (0.08, 0.08, 9, 7, 7))
    return [Centroid(*one[:2].clip(0, 1), tuple(lab.to_rgb(one[2:]).tolist())) for one in recalled]


def edge_contest(snapshot: Snapshot, random: np.random.Generator) -> None:
    column = snapshot.column(EDGES)

    def scan(lines: list[Edge]) -> np.ndarray:
        scores = np.empty(snapshot.rows, np.float32)
        edges.edge_scores(column, lines, scores)
        return scores

    sketches = [random.random((number % 3 + 1, 2, 2)).tolist() for number in range(QUERIES)]
    contest = Contest("edges", sketches, np.array([scan(lines) for lines in sketches]))
    contest.enter("scan", [("", lambda lines: contest.best(scan(lines)))])
    index, built = build(pivots, lambda rows: column[rows, LINES].astype(np.float32), snapshot, random)
    weights = Contest("edges", [line_map(edges.pieces(lines)) for lines in sketches], contest.exact)
    weights.enter("pivots (§6.1.1)", probes(index, weights.top), built)


def embedding_contests(snapshot: Snapshot, random: np.random.Generator) -> None:
    read = partial(semantic.vectors, snapshot)
    queries = {"example": read(sample(snapshot, QUERIES, random))}
    texts = np.load(DEFAULT_MODEL.label_vectors).astype(np.float32)
    if texts.shape[1] == queries["example"].shape[1]:
        queries["text"] = embedding.rotate(random.choice(texts, QUERIES))
    exact = np.concatenate([np.array([*queries.values()]) @ read(rows).T for rows in chunks(snapshot)], axis=2)
    contests = [Contest(*named, scores) for named, scores in zip(queries.items(), exact, strict=True)]

    def scan(vector: np.ndarray) -> np.ndarray:
        return contests[0].best(fuse([(1, semantic.similarity(snapshot, vector))], everything, top=1000))

    everything = np.zeros(snapshot.rows, np.float32)
    for contest in contests:
        contest.enter("scan", [("", scan)])
    for method, train in (("pivots (§6.1.1)", pivots), ("k-means tree (LxTube)", tree)):
        index, built = build(train, read, snapshot, random)
        for contest in contests:
            contest.enter(method, probes(index, contest.top), built)


def pivots(vectors: np.ndarray, rows: int) -> faiss.IndexIVF:
    """One level of cells. Their pivots are k-means centres, which does better than the thesis's random rows."""
    index = faiss.index_factory(vectors.shape[1], f"IVF{math.isqrt(rows) // 3},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.by_residual = False
    index.train(vectors)
    return index


def tree(vectors: np.ndarray, rows: int) -> faiss.IndexIVF:
    """Two levels of k-means, searched best first: FLANN's tree, on bytes where FLANN needs floats."""
    branches = round(rows**0.25)
    leaves = f"IVF{branches**2}(IVF{branches},Flat),SQ8"
    index = faiss.index_factory(vectors.shape[1], leaves, faiss.METRIC_INNER_PRODUCT)
    centers, _ = two_level_clustering(vectors, branches, branches**2, clustering_niter=10, verbose=False)
    faiss.normalize_L2(centers)
    top_level = faiss.downcast_index(index.quantizer)
    top_level.cp.min_points_per_centroid = 1
    top_level.train(centers)
    top_level.add(centers)
    top_level.nprobe = 3
    index.by_residual = False
    index.train(vectors)
    return index


def build(
    train: Callable[[np.ndarray, int], faiss.IndexIVF], read: Read, snapshot: Snapshot, random: np.random.Generator
) -> tuple[faiss.IndexIVF, str]:
    began = time.process_time()
    index = train(read(sample(snapshot, min(snapshot.rows, 40_000), random)), snapshot.rows)
    for rows in chunks(snapshot):
        index.add(read(rows))
    return index, cost(began, index.ntotal * (index.code_size + 8))


def probes(index: faiss.IndexIVF, top: int) -> Iterator[tuple[str, Search]]:
    if isinstance(top_level := faiss.downcast_index(index.quantizer), faiss.IndexIVF):
        top_level.nprobe = top_level.nlist
    for cells in np.unique(np.geomspace(1, index.nlist, 20).round()):
        index.nprobe = int(cells)
        yield f"{index.nprobe} of {index.nlist} cells", lambda vector: index.search(vector[None], top)[1][0]


def sample(snapshot: Snapshot, count: int, random: np.random.Generator) -> np.ndarray:
    return np.sort(random.choice(snapshot.rows, count, replace=False))


def chunks(snapshot: Snapshot) -> list[np.ndarray]:
    return np.array_split(np.arange(snapshot.rows), snapshot.rows // CHUNK + 1)


def cost(began: float, size: int) -> str:
    return f"{size / 1e6:,.0f} MB, {time.process_time() - began:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    snapshot = Snapshot(Catalogue(parser.parse_args().library.resolve()))
    faiss.omp_set_num_threads(1)  # idle threads spin, which would count as CPU time
    print(f"{snapshot.rows:,} key-frames\n\n| Query | Method | Setting | Recall | CPU ms | Index: size, build |")
    print("| --- " * 6 + "|")
    for contest in (centroid_contest, edge_contest, embedding_contests):
        contest(snapshot, np.random.default_rng(0))


if __name__ == "__main__":
    main()
