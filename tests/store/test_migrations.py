"""format_1.zip was written by the release of that format: see scripts/format_1_library.py."""

import json
import os
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from shotfind.engine import IndexOptions, Library, Mark, ShotfindError, read_query
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_HIGH, ZONE_SCALE
from shotfind.engine.indexing.analyses.speech import Speech
from shotfind.engine.store.catalogue import create
from shotfind.engine.store.columns import OWN_EMBEDDING, POSTER, TIME
from shotfind.engine.store.lock import writer_lock
from tests.contents import bytes_in, relocate


def unpack(root):
    """The old library and its videos, as if they had been made under `root`."""
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), root)
    (root / "query.json").write_text((root / "query.json").read_text().replace("/archive", str(root)))
    relocate(root / "library", "/archive", root)
    return root


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path / "old")


def sql(root, *statements):
    with closing(sqlite3.connect(root / "library" / "catalogue.sqlite")) as connection, connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def format_of(root):
    return sql(root, "PRAGMA user_version")[0][0]


def marks(stored):
    return [(mark.video.name, mark.time, mark.start, mark.end, mark.state) for mark in stored]


def assert_whole(root):
    library = Library(root / "library")
    hits = library.search(read_query(root / "query.json"))
    expected = json.loads((root / "hits.json").read_text())
    assert [hit.video.name for hit in hits] == [name for name, *_ in expected]
    times = [time for hit in hits for time in (hit.time, hit.start, hit.end)]
    assert times == pytest.approx([time for _, *some, _ in expected for time in some], abs=1e-3)
    assert [hit.score for hit in hits] == pytest.approx([score for *_, score in expected], rel=0.02)  # models get tuned
    states = {file.video.name: file.state for file in library.files()}
    assert states == {"gone.mp4": "offline", "retitled.mp4": "ready", "talk.mp4": "ready", "waiting.mp4": "pending"}
    assert [library.search(f'"{words}"')[0].time for words in ("train to london", "lanterns")] == [1 / 64, 2]
    assert marks(library.basket) == [
        ("talk.mp4", 2, 2, 3.5, "present"),
        ("gone.mp4", 1, 0, 2, "offline"),
        ("replaced file 2", 3, 2, 4, "changed"),  # format 1 had lost sight of this one
    ]
    assert marks(library.seen) == [("talk.mp4", 0, 0, 2, "present")]
    return library


def test_the_status_says_what_a_format_1_library_lacks(old):
    assert Library(old / "library").status().outdated[:2] == ("key-frames", "embedded subtitles")


def test_a_format_1_library_and_query_file_open_whole_and_no_column_is_touched(old):
    columns = bytes_in(old / "library" / "columns")
    assert_whole(old)
    assert (format_of(old), bytes_in(old / "library" / "columns")) == (2, columns)


def test_the_next_run_adds_shots_and_zones_keeps_the_embeddings_and_finds_a_lost_marks_file(old, pool):
    def embeddings(name):
        snapshot = library._view().snapshot
        rows = snapshot.rows_with_id(snapshot.video_ids[snapshot.video_of(old / "videos" / name)])
        seen = np.array(rows)[snapshot.column(OWN_EMBEDDING)[rows]]
        return {(snapshot.column(TIME)[row], snapshot.column(EMBEDDING_HIGH)[row].tobytes()) for row in seen}

    library = Library(old / "library")
    before = {name: embeddings(name) for name in ("talk.mp4", "retitled.mp4", "gone.mp4")}
    reports, later = [], []
    assert library.index(on_progress=reports.append).failed == {}
    assert {report.stage for report in reports if report.upgrading} == {"decode", "model", "refine"}
    assert all(embeddings(name) >= kept for name, kept in before.items())
    seen_by_model = sum(len(task.args[1]) for task in pool.tasks if "Embeddings" in repr(task))
    assert seen_by_model <= 2 + 5  # the key-frames of waiting.mp4, and a poster for each shot of the others
    assert library.summary().embedded == library.summary().key_frames == 14
    assert library._view().snapshot.column(POSTER).sum() == 6
    assert library._view().snapshot.column(ZONE_SCALE)[library._view().snapshot.live].all()
    assert library.video(old / "videos" / "gone.mp4").scene(0) == (0, 2)
    assert marks(library.basket)[2] == ("retitled.mp4", 3, 2, 4, "present")
    assert [library.search(f'"{words}"')[0].time for words in ("train to london", "lantern")] == [1 / 64, 2]
    library.index(on_progress=later.append)
    assert not any(report.upgrading for report in later)


def test_an_offline_videos_arabic_is_found_without_its_vowel_marks(old):
    gone = "SELECT video FROM files WHERE CAST(path AS TEXT) LIKE '%gone.mp4'"
    sql(
        old,
        f"INSERT INTO lines VALUES (99, ({gone}), 'embedded', NULL, 1, 2, 'كَتَبَ الوَلَدُ')",
        "INSERT INTO words (rowid, own, next, both) VALUES (99, 'كَتَبَ الوَلَدُ', '', 'كَتَبَ الوَلَدُ ')",
    )
    assert [(hit.offline, hit.words) for hit in Library(old / "library").search('"الولد"')] == [(True, "كَتَبَ الوَلَدُ")]


def test_a_file_that_has_moved_since_is_known_by_its_old_hash(old, pool):
    library, moved = Library(old / "library"), old / "videos" / "moved.mp4"
    before = len(sql(old, "SELECT id FROM videos"))
    (old / "videos" / "talk.mp4").rename(moved)
    library.index(moved)
    assert len(sql(old, "SELECT id FROM videos")) <= before
    assert library.search('"train to london"')[0].video == moved
    assert "talk.mp4" not in {file.video.name for file in library.files()}


def test_a_transcript_is_made_again_only_for_a_model_that_is_named(old, pool, monkeypatch):
    heard, library = [], Library(old / "library")
    monkeypatch.setattr(Speech, "read", lambda _, file, *span, model: heard.append(Path(file.path).name) or [])
    library.index(options=IndexOptions(speech=True))
    assert "talk.mp4" not in heard
    assert library.search('"london"')
    library.index(options=IndexOptions(speech_model="base"))
    assert "talk.mp4" in heard


def test_a_migrated_catalogue_is_laid_out_like_a_new_one(old, tmp_path):
    def layout(root):
        statements = (text for (text,) in sql(root, "SELECT sql FROM sqlite_master WHERE sql NOT NULL"))
        return sorted(re.sub(r'--.*|[\s"]', "", text) for text in statements)

    Library(old / "library")
    (tmp_path / "library").mkdir()
    create(tmp_path / "library")
    assert layout(old) == layout(tmp_path)


def test_a_read_only_library_is_searched_as_it_is(monkeypatch):
    with tempfile.TemporaryDirectory() as shared:
        assert_whole(unpack(Path(shared) / "warm"))  # imports what the search needs, while that may be read
        root = unpack(Path(shared) / "old")
        Path(shared).chmod(0o755)
        for path in (root, root / "library", *(root / "library").rglob("*")):
            path.chmod(0o555)
        before, owner = bytes_in(root), os.geteuid()
        (data := Path(shared) / "data").mkdir()
        data.chmod(0o777)
        monkeypatch.setenv("XDG_DATA_HOME", str(data))
        os.seteuid(owner or 65534)  # root could write anyway
        try:
            (library := assert_whole(root)).basket.add(Mark(root / "videos" / "talk.mp4", 0, 0, 1))
            assert [(one.name, len(list(one))) for one in library.baskets] == [("my clips", 1), ("clips", 3)]
        finally:
            os.seteuid(owner)
        assert bytes_in(root) == before


def test_the_format_is_not_changed_under_a_running_indexer_whose_commits_are_seen(old):
    with writer_lock(old / "library"):
        library = assert_whole(old)
        sql(old, "DELETE FROM marks WHERE kind = 'seen'")
        assert (format_of(old), list(library.seen)) == (1, [])
        with pytest.raises(ShotfindError, match="is changing the library"):
            library.seen.add(Mark(old / "videos" / "talk.mp4", 0, 0, 1))
    library.seen.add(Mark(old / "videos" / "talk.mp4", 0, 0, 1))
    assert (format_of(old), len(list(library.seen))) == (2, 1)


OPEN = """
import os, signal, sqlite3, sys
from shotfind.engine import Library
connect, left = sqlite3.connect, int(sys.argv[2])
def count(_):
    global left
    if (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
def watched(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that changes reach the file before their commit
    connection.set_trace_callback(count)
    return connection
sqlite3.connect = watched
print(len(Library(sys.argv[1]).files()))
"""


@pytest.mark.parametrize("statements", [18, 26, 34, 42])
def test_a_kill_in_the_middle_leaves_the_old_format_whole(old, statements):
    run = subprocess.run([sys.executable, "-c", OPEN, old / "library", str(statements)])
    assert (run.returncode, (old / "library" / "catalogue.sqlite-journal").exists()) == (-signal.SIGKILL, True)
    assert format_of(old) == 1
    assert_whole(old)


def test_on_a_full_disk_it_stays_as_it_is_and_can_be_searched(old):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, ((old / "library" / "catalogue.sqlite").stat().st_size,) * 2)

    run = subprocess.run([sys.executable, "-c", OPEN, old / "library", "0"], preexec_fn=fill_disk, capture_output=True)
    assert (run.stdout, format_of(old)) == (b"4\n", 1)
    assert_whole(old)


def test_a_damaged_old_library_is_left_untouched(old):
    os.truncate(next((old / "library" / "columns").glob("hsv.*")), 10)
    before = bytes_in(old)
    with pytest.raises(ShotfindError, match="damaged"):
        Library(old / "library").search("a test")
    assert bytes_in(old) == before


def test_what_faults_of_format_1_left_behind_is_mended(old, pool):
    sql(
        old,
        """INSERT INTO settings VALUES ('exclude', '["*", ".", "m", "o", "v", "private"]')""",
        "UPDATE marks SET end = 1e999, time = 1e999 WHERE kind = 'seen'",
        "UPDATE videos SET damage = 'the decoder crashed' WHERE id = 3",
    )
    library = Library(old / "library")
    assert marks(library.seen) == [("talk.mp4", 0, 0, 4, "present")]
    assert "the next run tries again" in library.files()[2].reason
    library.index()
    assert {file.state for file in library.files()} == {"ready", "offline"}
    assert sql(old, "SELECT value FROM settings WHERE name = 'exclude'") == [('["private"]',)]
