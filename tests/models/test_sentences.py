from dataclasses import replace

import numpy as np
import pytest

from shotfind.engine.archive.vocabulary import subject_sentences
from shotfind.engine.models import sentences
from shotfind.engine.models.model import DEFAULT_MODEL, MODELS
from shotfind.engine.models.text_encoder import text_encoder


@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model.text])
def test_the_vectors_that_indexing_needs_ship(name):
    assert MODELS[name].label_vectors.exists(), f"run: python -m scripts.text_vectors {name}"
    path = sentences.shipped_path(MODELS[name], sentences.everyday_sentences())
    assert path.exists(), f"run: python -m scripts.text_vectors {name}"


@pytest.mark.parametrize("listed", [subject_sentences, sentences.everyday_sentences])
def test_the_default_models_shipped_vectors_are_those_of_its_sentences(listed):
    assert sentences.shipped_path(DEFAULT_MODEL, listed()).exists()
    assert sentences.sentence_vectors(DEFAULT_MODEL, listed())[-1] @ text_encoder(DEFAULT_MODEL)(listed()[-1]) > 0.99


def test_vectors_that_do_not_ship_are_computed_once(tmp_path, monkeypatch):
    model, random, read = replace(DEFAULT_MODEL, name="another"), np.random.default_rng(0), []
    monkeypatch.setattr(type(model), "graphs", lambda _: tmp_path)
    monkeypatch.setattr(sentences, "text_encoder", lambda _: lambda text: read.append(text) or random.random(8))
    first, second = (sentences.sentence_vectors(model, ["a cat", "a dog"]) for _ in range(2))
    assert (read, first.tolist()) == (["a cat", "a dog"], second.tolist())
