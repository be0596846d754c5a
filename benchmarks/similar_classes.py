"""Ways to compare whole videos, on classes that may be tuned on; then the default, on the classes that are scored.

    python benchmarks/similar_classes.py LIBRARY FOOTAGE CLASSES [--score]

LIBRARY holds FOOTAGE and CLASSES. The classes with at least six clips in CLASSES are scored, as in lxtube_table.py.
footage_classes.csv has the data sets' own classes for the clips of FOOTAGE that come from Kinetics and UCF101.

Without --score, the scored classes are not even among the wrong answers: their many clips would flatter a
correction for hubness. Nothing is decoded, and LIBRARY is left as it is.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from lxtube_table import TOP, Queries, read_labels

from shotfind.engine import Library, SimilarOptions, Weights
from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.models.sentences import typical_queries
from shotfind.engine.similar.concepts import as_concepts
from shotfind.engine.similar.neighbours import similarities
from shotfind.engine.similar.space import HISTOGRAMS, Space
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import BLANK
from shotfind.engine.store.snapshot import Snapshot

HUB_VIDEOS = 10


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def mixed(*parts):
    """Vectors whose cosine is the mean of the parts' cosines."""
    return unit(np.hstack(parts))


class Clips:
    """The key-frames of some videos, in one table. Each method of comparison gives (videos, videos) scores."""

    def __init__(self, library, paths):
        snapshot = Snapshot(Catalogue.for_reading(library.folder))
        rows = np.flatnonzero(snapshot.rows_of(snapshot.videos_named(set(map(str, paths)).__contains__)))
        rows = rows[~snapshot.take(BLANK, rows)]
        videos, self.firsts, self.video_at = np.unique(snapshot.videos_at(rows), return_index=True, return_inverse=True)
        self.paths = [Path(snapshot.copies(video)[0].path) for video in videos]
        self.scene_at = snapshot.scenes_at(rows)
        self.model = Recipe.from_json(snapshot.recipe).model
        self.embeddings = embedding.decode(*(snapshot.take(column, rows) for column in EMBEDDING))
        self.vectors = Space(snapshot).vectors(snapshot.take, rows)
        pixels = {name: self.vectors[name] for name in HISTOGRAMS}
        self._by_pixels = sum(getattr(Weights(), name) * similarities(v @ v.T) for name, v in pixels.items())

    def by_cosines(self, cosines):
        """The graph's score when no key-frame is skipped."""
        best = np.maximum.reduceat(self._by_pixels + Weights().semantic * similarities(cosines), self.firsts, axis=1)
        return np.add.reduceat(best, self.firsts)

    def by_vectors(self, vectors):
        return self.by_cosines(vectors @ vectors.T)

    def pooled(self, vectors):
        return unit(np.add.reduceat(vectors, self.firsts))

    def with_scene(self, vectors):
        """Each key-frame is averaged with its scene."""
        _, firsts, scenes = np.unique(self.scene_at, return_index=True, return_inverse=True)
        return self.by_vectors(unit(vectors + unit(np.add.reduceat(vectors, firsts))[scenes]))

    def without_hubs(self, vectors):
        """A key-frame loses half its mean cosine with the nearest other videos; a cosine of 1 stays 1."""
        cosines = vectors @ vectors.T
        nearest = np.maximum.reduceat(cosines, self.firsts, axis=1)
        nearest[range(len(nearest)), self.video_at] = -1
        hubness = np.sort(nearest, axis=1)[:, -HUB_VIDEOS:].mean(axis=1) / 2
        return self.by_cosines((cosines - hubness) / (1 - hubness))

    def expanded(self, vectors):
        """The query is asked again, moved towards its two best results."""
        scores = self.by_vectors(vectors)
        np.fill_diagonal(scores, -1)
        results = self.pooled(vectors)[np.argsort(-scores, axis=1)[:, :2]].sum(axis=1)
        return self.by_cosines(unit(vectors + results[self.video_at] / 4) @ vectors.T)

    def chances(self):
        """The square roots of a softmax over all the texts, at half the model's scale."""
        texts = embedding.rotate(typical_queries(self.model))
        roots = unit(np.exp(self.model.text.scale / 4 * self.embeddings @ texts.T))
        return unit(roots - roots.mean(axis=0))

    def mean_pooled(self):
        return self.pooled(self.embeddings) @ self.pooled(self.embeddings).T


def candidates(clips):
    plain, labels = clips.vectors["embedding"], clips.vectors["labels"]
    concepts = as_concepts(clips.model, plain)
    yield "mean-pooled embeddings", clips.mean_pooled()
    yield "embedding", clips.by_vectors(plain)
    yield "labels", clips.by_vectors(labels)
    yield "concepts, with all texts for labels", clips.by_vectors(mixed(concepts, clips.chances()))
    for name, vectors in {"both": mixed(plain, labels), "concepts": mixed(concepts, labels)}.items():
        yield name, clips.by_vectors(vectors)
        yield f"{name}, without hubs", clips.without_hubs(vectors)
        yield f"{name}, with the scene", clips.with_scene(vectors)
        yield f"{name}, expanded", clips.expanded(vectors)


def right_places(scores, classes):
    """For each video that shares its class: the places of the others among its results, from 0."""
    for video, row in enumerate(scores):
        order = np.argsort(-row)
        if len(places := np.flatnonzero(classes[order[order != video]] == classes[video])):
            yield places


def tune(library, class_of, scored):
    clips = Clips(library, [file.video for file in library.files() if class_of.get(file.video) not in scored])
    classes = np.array([class_of.get(path, str(path)) for path in clips.paths])
    shared = [size for size in Counter(classes).values() if size > 1]
    print(f"{sum(shared)} queries of {len(shared)} classes, among {len(classes)} videos")
    for name, scores in candidates(clips):
        places = list(right_places(scores, classes))
        precision = np.mean([np.mean(np.arange(1, len(right) + 1) / (right + 1)) for right in places])
        log_rank = np.mean([np.log(right + 1 - np.arange(len(right))).mean() for right in places])
        print(f"{name:<38}mAP {precision:.3f}  log rank {log_rank:.2f}", flush=True)


def score(library, queries):
    """Through the product, in a copy of the library that holds CLASSES alone."""
    with tempfile.TemporaryDirectory() as folder:
        library = Library(shutil.copytree(library.folder, Path(folder) / "classes"))
        if others := [file.video for file in library.files() if file.video not in queries.class_of]:
            library.prune(others)
        clips = Clips(library, queries.class_of)
        places = right_places(clips.mean_pooled(), np.array([queries.class_of[path] for path in clips.paths]))
        precision = np.mean([(right < TOP).sum() / TOP for right in places if len(right) >= TOP])
        print(f"mean-pooled embeddings: P {precision:.3f}")
        both, concepts = (queries.good(library, SimilarOptions(top=TOP, semantic=s)) for s in ("both", "concepts"))
    print(f"both: P {both.mean() / TOP:.3f}\nconcepts: P {concepts.mean() / TOP:.3f}")
    print(f"of {len(both)} queries, {(concepts > both).sum()} gain and {(concepts < both).sum()} lose")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Library)
    parser.add_argument("footage", type=Path)
    parser.add_argument("classes", type=Path)
    parser.add_argument("--score", action="store_true")
    arguments = parser.parse_args()
    queries = Queries(arguments.classes)
    if arguments.score:
        score(arguments.library, queries)
    else:
        also = read_labels(Path(__file__).with_name("footage_classes.csv"), arguments.footage)
        tune(arguments.library, queries.class_of | also, set(queries.classes))


if __name__ == "__main__":
    main()
