import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.models import wordnet


def best_names(text):
    return [wordnet.synsets()[min(n.doubts, key=n.doubts.get)].name for n in wordnet.nouns_in(text)]


def test_labels_are_in_imagenet_order_and_every_name_is_its_own():
    names = wordnet.label_names()
    assert (len(names), names[0], names[207], names[999]) == (
        1000,
        "tench",
        "golden retriever",
        "toilet tissue",
    )
    assert (names[134], names[517]) == ("crane (bird)", "crane (device)")
    assert len({synset.name for synset in wordnet.synsets()}) == len(wordnet.synsets())


def test_every_label_leads_up_to_entity():
    entity = [synset.name for synset in wordnet.synsets()].index("entity")
    assert all(entity in wordnet.lineage(label) for label in range(1000))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A dog is playing with a ball", ["dog", "ball"]),
        ("two GOLDEN Retrievers' owner", ["golden retriever", "person"]),
        ("geese, foxes and butterflies", ["goose", "fox", "butterfly"]),
        ("people in the café’s red T-shirts", ["person", "restaurant", "jersey (shirt)"]),
        ("a white horse", ["horse"]),
        ("a bird of prey", ["bird of prey"]),
        ("it was quickly running, as it has", []),
    ],
)
def test_only_nouns_are_kept_in_their_base_form(text, names):
    assert best_names(text) == names


@given(st.text())
def test_any_text_leaves_a_following_noun_intact(text):
    assert best_names(f"{text} the zebra")[-1] == "zebra"
