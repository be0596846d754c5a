import json
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import (
    Centroid,
    Filters,
    Frame,
    Importance,
    Query,
    ShotfindError,
    Step,
    read_queries,
    read_query,
    write_query,
)

SKETCH = (
    '{"text": "a café",\n "centroids": [{"x": 0.5, "y": 0.2, "color": "#70a8e0"}], "edges": [[[0, 0.4], [1, 0.4]]]}'
)
READ = Query((Step("a café", centroids=(Centroid(0.5, 0.2, (112, 168, 224)),), edges=(((0, 0.4), (1, 0.4)),)),))

unit = st.floats(0, 1)
paths = st.sampled_from([Path("/v/a b.mp4"), Path("/v/caf\udce9.mp4")])
frames = st.builds(Frame, paths, st.floats(0, 1e5))


def few(things, least=0):
    return st.lists(things, min_size=least, max_size=3).map(tuple)


steps = st.builds(
    Step,
    text=st.sampled_from(["", "a boat", '-people "hello"']),
    centroids=few(st.builds(Centroid, unit, unit, st.tuples(*[st.integers(0, 255)] * 3))),
    edges=few(few(st.tuples(unit, unit), least=2)),
    image=st.none() | frames | paths | st.just("https://example.org/a.jpg"),
    closer=few(frames),
)
queries = st.builds(
    Query,
    steps=few(steps, least=1),
    within=st.sampled_from([(0, 20), (2, 5.5)]),
    importance=st.builds(Importance, color=st.integers(0, 5)),
    filters=st.builds(Filters, excluded_scenes=few(frames), recorded_from=st.none() | st.just(date(2020, 1, 2))),
    ignored_meanings=st.frozensets(st.sampled_from(["n01", "n02"])),
    color_model=st.sampled_from(["likelihood", "thesis-b"]),
)


@given(queries)
def test_a_saved_query_loads_as_it_was(tmp_path_factory, query):
    path = tmp_path_factory.getbasetemp() / "saved.json"
    write_query(query, path)
    assert read_query(path) == query


@pytest.mark.parametrize(
    "data",
    [
        SKETCH.encode(),
        SKETCH.encode("utf-8-sig"),
        SKETCH.encode("utf-16"),
        SKETCH.replace("\n", "\r\n").encode(),
        SKETCH.replace("#70a8e0", "#70A8E0").encode(),
        SKETCH.replace("#70a8e0", "70a8e0").encode(),
    ],
)
def test_a_file_as_editors_save_it_reads_like_a_clean_one(tmp_path, data):
    (tmp_path / "q.json").write_bytes(data)
    assert read_query(tmp_path / "q.json") == READ


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ("[]", "should be an object"),
        ('{"txt": "a"}', "no field 'txt'"),
        ('{"centroids": [{"x": 50, "y": 0, "color": "red"}]}', "outside the picture"),
        ('{"centroids": [{"x": NaN, "y": 0, "color": "red"}]}', "x: NaN should be a number"),
        ('{"centroids": [{"x": 0, "y": 0}]}', "lacks color"),
        ('{"centroids": [{"x": 0, "y": 0, "color": "#12"}]}', "no colour"),
        ('{"edges": [[[0, 0]]]}', "two points"),
        ('{"steps": [{"text": "a"}], "text": "b"}', "beside 'steps'"),
        ('{"within": [9, 1]}', "least, most"),
        ('{"version": 2}', "newer shotfind"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, text, message):
    (tmp_path / "q.json").write_text(text)
    with pytest.raises(ShotfindError, match=f"q.json: .*{message}"):
        read_query(tmp_path / "q.json")


def test_a_batch_is_numbered_by_line_and_finds_pictures_beside_it(tmp_path):
    (tmp_path / "boat.jpg").touch()
    (tmp_path / "b.jsonl").write_text(f"{json.dumps({'text': 'a > b'})}\r\n\r\n{json.dumps({'image': 'boat.jpg'})}\r\n")
    assert read_queries(tmp_path / "b.jsonl") == {
        0: Query((Step("a"), Step("b"))),
        2: Query((Step(image=tmp_path / "boat.jpg"),)),
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_may_have_plain_lines_of_text(tmp_path, encoding):
    (tmp_path / "b.txt").write_text('a café > a boat \n\n[music] plays\n {"said": "hello"}\n2001', encoding)
    assert read_queries(tmp_path / "b.txt") == {
        0: Query((Step("a café"), Step("a boat"))),
        2: Query((Step("[music] plays"),)),
        3: Query((Step(said="hello"),)),
        4: Query((Step("2001"),)),
    }


@pytest.mark.parametrize(
    "line", [b'{"text": "a boat"', b'[{"text": "a"}]', b"caf\xe9", b"a\0", b"a " * 5000], ids=range(5)
)
def test_a_batch_names_the_line_that_it_cannot_read(tmp_path, line):
    (tmp_path / "b.txt").write_bytes(b"a cat\n" + line)
    with pytest.raises(ShotfindError, match="line 2"):
        read_queries(tmp_path / "b.txt")


def test_remarks_in_a_batch_are_not_searched_for(tmp_path):
    (tmp_path / "b.txt").write_text("```jsonl\n// exported today\n# animals\n#sunset\n```\n")
    assert read_queries(tmp_path / "b.txt") == {3: Query((Step("#sunset"),))}
    (tmp_path / "b.txt").write_text("# animals\n\n")
    with pytest.raises(ShotfindError, match="holds no query"):
        read_queries(tmp_path / "b.txt")
