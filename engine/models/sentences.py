"""A model's vectors for the lists of sentences that ship with shotfind."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models.model import DATA, Model, blamed_on
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.whole_file import whole_file


def sentence_vectors(model: Model, sentences: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors. Those that do not ship are computed on first use, and kept beside the model's graphs."""
    if not (path := shipped_path(model, sentences)).exists() and not (path := model.graphs() / path.name).exists():
        write_vectors(model, sentences, path)
    return _unit_rows(path)


def shipped_path(model: Model, sentences: Sequence[str]) -> Path:
    """The name holds a hash of the sentences, so vectors of older ones are never read."""
    digest = hashlib.sha256("\n".join(sentences).encode()).hexdigest()
    return DATA / f"{model.name}_sentences_{digest[:8]}.npy"


def write_vectors(model: Model, sentences: Sequence[str], path: Path) -> None:
    with whole_file(path) as draft, draft.open("wb") as file:
        np.save(file, np.stack(list(map(text_encoder(model), sentences))).astype(np.float16))


def typical_queries(model: Model) -> NDArray[np.float32]:
    """Unit vectors of ImageNet's labels, which stand for nouns, and of everyday sentences."""
    return np.vstack([_unit_rows(model.label_vectors), sentence_vectors(model, everyday_sentences())])


def _unit_rows(path: Path) -> NDArray[np.float32]:
    with blamed_on(path):
        vectors = np.load(path).astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def everyday_sentences() -> list[str]:
    """A sample of what people search for."""
    return (DATA / "everyday_sentences.txt").read_text("utf-8").splitlines()
