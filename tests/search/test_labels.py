import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.models import wordnet
from shotfind.engine.search.scans.labels import FAINT_MATCH, SURE_MATCH, LabelIndex

BACKGROUND = [{"volcano (mountain)": 1}] * 50


def index_of(frames, unusable=()):
    label, probability = np.zeros((len(frames), 5), np.uint16), np.zeros((len(frames), 5), np.float16)
    for row, frame in enumerate(frames):
        label[row, : len(frame)] = [wordnet.label_names().index(name) for name in frame]
        probability[row, : len(frame)] = list(frame.values())
    return LabelIndex(label, probability, ~np.isin(np.arange(len(frames)), unusable))


def search(index, text):
    return index.scores(index.meanings(text))


def test_a_sure_match_is_about_eight_nats_and_no_match_is_zero():
    scores = search(index_of([{"golden retriever": 1}, *BACKGROUND]), "a dog")
    assert scores[0] == pytest.approx(8, abs=0.1)
    assert not scores[1:].any()


def test_breeds_add_up_to_dog():
    scores = search(index_of([{"pug": 0.25, "beagle": 0.25}, {"collie": 0.5}, *BACKGROUND]), "dogs")
    assert scores[0] == pytest.approx(scores[1])


def test_a_frame_with_both_things_beats_a_frame_sure_of_one():
    index = index_of([{"pug": 1}, {"pug": 0.4, "tennis ball": 0.3}, *BACKGROUND])
    assert search(index, "A dog is playing with a ball").argmax() == 1


def test_a_meaning_is_generalised_until_the_library_has_it():
    index = index_of([{"zebra": 1}, {"sorrel (horse)": 1}, *BACKGROUND], unusable=[1])
    best = index.meanings("horse")[0]
    assert (best.word, best.name, best.belief) == ("horse", "equine", 0.5)
    assert np.flatnonzero(index.scores([best])).tolist() == [0]


def test_unticking_a_meaning_drops_its_frames():
    index = index_of([{"crane (bird)": 1}, {"crane (device)": 1}, *BACKGROUND])
    bird, machine = index.meanings("crane")[:2]
    assert index.scores([bird, machine])[:2].all()
    assert np.flatnonzero(index.scores([bird])).tolist() == [0]


def test_a_rare_thing_counts_for_more_than_a_common_one():
    scores = search(index_of([{"zebra": 1}, *BACKGROUND]), "zebra on a volcano")
    assert scores[0] > 2 * scores[1] > 0


@pytest.mark.parametrize("frames", [[], [{"pug": 1}]])
def test_a_library_without_labels_has_no_meanings(frames):
    index = index_of(frames, unusable=[0])
    assert index.meanings("dog") == ()
    assert index.scores(()).tolist() == [0] * len(frames)


@given(st.integers(0, 2**32), st.sampled_from(["animal", "dog", "vehicle", "container", "fruit", "pony"]))
def test_the_index_agrees_with_summing_each_frames_tree(seed, word):
    random = np.random.default_rng(seed)
    label = random.integers(0, 1000, (30, 5)).astype(np.uint16)
    probability = random.dirichlet(np.ones(6), 30)[:, :5].astype(np.float16)
    usable = random.random(30) < 0.8
    index = LabelIndex(label, probability, usable)
    meaning = index.meanings(word)[0]

    synset = [synset.id for synset in wordnet.synsets()].index(meaning.id)
    beneath = np.vectorize(lambda label: synset in wordnet.lineage(label))(label)
    p = (beneath * probability.astype(float)).sum(axis=1) * usable
    weighted = meaning.belief * p * (1 - p[usable].mean())
    expected = SURE_MATCH * np.log1p(weighted / FAINT_MATCH) / np.log1p(1 / FAINT_MATCH)
    assert index.scores([meaning]) == pytest.approx(expected, abs=1e-4)
