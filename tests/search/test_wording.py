import pytest

from shotfind.engine import Centroid, Query, ShotfindError, Step
from shotfind.engine.search.query.wording import read_wording


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("beach -people", ("beach", ("people",), ())),
        ('a man “good morning” -"red car"', ("a man", ("red car",), ("good morning",))),
        ('a chef "add the sal', ("a chef", (), ("add the sal",))),
        ('a t-shirt - at -5 degrees, a 5" nail', ('a t-shirt - at -5 degrees, a 5" nail', (), ())),
    ],
)
def test_text_is_read_as_wanted_unwanted_and_said(text, wording):
    assert read_wording(text) == wording


def test_a_typed_sequence_keeps_the_steps_sketches():
    sketch = (Centroid(0.5, 0.5, (1, 2, 3)),)
    query = Query((Step(centroids=sketch),)).with_text('bees > "a > b" >ants')
    assert query.steps == (Step("bees", centroids=sketch), Step('"a > b"'), Step("ants"))
    assert query.with_text(query.text) == query
    assert query.with_text("").steps == (Step(centroids=sketch),)


@pytest.mark.parametrize("text", ["a" * 3000, "a >" * 40, ">" * 10**6], ids=len)
def test_a_query_past_the_limits_is_refused(text):
    with pytest.raises(ShotfindError, match="the limit is"):
        Query().with_text(text)


@pytest.mark.parametrize("own", ['"good evening', "-“tall ships", 'in:"old drafts', '"closed"', 'a 5" nail', ""])
def test_more_text_stays_out_of_a_quote_that_was_left_open(own):
    first, second = Query().with_text(own).with_more_text("-cat > boat").steps
    before = read_wording(own)
    assert read_wording(first.text) == before._replace(unwanted=(*before.unwanted, "cat"))
    assert second.text == "boat"
