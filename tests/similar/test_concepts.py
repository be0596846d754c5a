from dataclasses import replace

import numpy as np
import pytest

from shotfind.engine import IndexOptions, Library, SimilarOptions
from shotfind.engine.descriptors import embedding
from shotfind.engine.models.model import DEFAULT_MODEL
from shotfind.engine.models.sentences import typical_queries
from shotfind.engine.similar import neighbours
from shotfind.engine.similar.concepts import as_concepts

BOTH = SimilarOptions(semantic="both")


def test_a_difference_that_no_word_names_counts_for_little():
    texts = embedding.rotate(typical_queries(DEFAULT_MODEL))
    subjects = texts[::50] - texts.mean(axis=0)
    noise = np.random.default_rng(0).standard_normal(subjects.shape, np.float32)
    noise *= np.linalg.norm(subjects, axis=1, keepdims=True) / np.linalg.norm(noise, axis=1, keepdims=True)
    cosines = as_concepts(DEFAULT_MODEL, subjects) @ as_concepts(DEFAULT_MODEL, subjects + noise).T
    assert cosines.diagonal().min() > 0.8  # the plain cosine is 0.71
    assert cosines.argmax(axis=1).tolist() == list(range(len(subjects)))


def test_a_row_that_the_model_has_not_reached_stays_unrelated():
    assert not as_concepts(DEFAULT_MODEL, np.zeros((1, DEFAULT_MODEL.width), np.float32)).any()
    assert not len(as_concepts(DEFAULT_MODEL, np.zeros((0, DEFAULT_MODEL.width), np.float32)))


def test_a_model_that_reads_no_text_is_compared_by_both(library, films):
    assert library.similar(films / "home.mp4").matches == library.similar(films / "home.mp4", BOTH).matches


def test_concepts_rank_whole_videos_and_leave_compilations_alone(films, tmp_path, pool, monkeypatch):
    (library := Library(tmp_path / "library")).index(films, IndexOptions(model="siglip2"))
    home = films / "home.mp4"
    found = library.similar(home)
    assert [match.video.stem for match in found] == ["garden", "space"]
    assert found[0].pairs[0].semantic > 0.9  # the cat is in both
    assert found[1].score != pytest.approx(library.similar(home, BOTH)[1].score)
    compiled = library.similar(home, SimilarOptions(mode="compile"))
    assert compiled.matches == library.similar(home, replace(BOTH, mode="compile")).matches
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    assert library.similar(home)[0].score == pytest.approx(found[0].score)
