import fcntl
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine import Library
from shotfind.engine.store.columns import MOTION, THUMBNAIL, THUMBNAIL_BYTES, TIME, WITH_KEY_FRAMES, Column
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.store.writer import writing

PLAIN, BLOCKED = Column("plain", np.uint8, (3, 2)), Column("blocked", np.uint8, (3, 2), blocked=True)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=5), st.data())
def test_rows_read_back_as_appended_and_overwritten_whether_blocked_or_not(counts, data):
    values = np.random.default_rng(0).integers(0, 256, (sum(counts), 3, 2), np.uint8)
    first = data.draw(st.integers(0, len(values) - 1))
    end = data.draw(st.integers(first + 1, len(values)))
    with tempfile.TemporaryDirectory() as folder, writing(Path(folder)) as writer:
        writer.add_columns(WITH_KEY_FRAMES, [TIME, THUMBNAIL, THUMBNAIL_BYTES, PLAIN, BLOCKED])
        for part in np.split(values, np.cumsum(counts)[:-1]):
            writer.append({"plain": part, "blocked": part}, [row.tobytes() for row in part])
        thumbnails = [row.tobytes() for row in values]
        values[first:end] = ~values[first:end]
        writer.overwrite(np.arange(first, end), {"plain": values[first:end], "blocked": values[first:end]})
        writer.commit()
        snapshot = Snapshot(writer.catalogue)
        assert snapshot.column(BLOCKED).shape[1:] == (3, 2, 64)
        for column in (PLAIN, BLOCKED):
            assert (snapshot.take(column, np.arange(len(values))) == values).all()
        assert list(map(snapshot.thumbnail, range(len(values)))) == thumbnails


def test_a_column_cannot_be_written_out_of_step_with_the_key_frames(library):
    with writing(library.folder) as writer:
        writer.add_columns(WITH_KEY_FRAMES, [PLAIN])
        assert {file.rows for file in writer.files if file.column != THUMBNAIL_BYTES} == {30}
        with pytest.raises(IndexError):
            writer.overwrite(np.array([29, 30]), {"plain": np.zeros((2, 3, 2), np.uint8)})


def test_a_reader_locks_the_files_that_it_maps(library):
    library.summary()
    with next((library.folder / "columns").glob("time.*")).open("rb") as file, pytest.raises(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_file_that_another_host_reads_outlives_a_prune(archive):
    """NFS presents that reader's lock as the kind that `lockf` takes."""
    times = next((archive.library.folder / "columns").glob("time.*"))
    reader = "import fcntl, sys; f = open(sys.argv[1]); fcntl.lockf(f, fcntl.LOCK_SH); print(flush=True); input()"
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", reader, times], **pipes) as other_host:
        other_host.stdout.readline()
        archive.library.prune(archive.videos / "trips")
        assert (times.stat().st_size, Library(archive.library.folder).summary().key_frames) == (30 * 8, 18)
        other_host.communicate(b"\n")
    archive.library.index()
    assert not times.exists()


def test_motion_in_format_1s_layout_is_pooled_takes_new_rows_and_survives_compaction(tmp_path):
    old, new = (np.random.default_rng(0).integers(0, 256, (2, bins), np.uint8) for bins in (2000, 500))
    with writing(tmp_path) as writer:
        writer.add_columns(WITH_KEY_FRAMES, [TIME, THUMBNAIL, THUMBNAIL_BYTES, MOTION._replace(shape=(2000,))])
        writer.append({"motion": old}, [b"", b""])
        writer.add_columns(WITH_KEY_FRAMES, [MOTION])
        writer.append({"motion": new}, [b"", b""])
        writer.keep_only(np.array([1, 2, 3]))
        writer.commit()
        rows = Snapshot(writer.catalogue).take(MOTION, np.arange(3))
    cubes = old[1].reshape(5, 20, 20).astype(int)
    sums = cubes[:, ::2, ::2] + cubes[:, 1::2, ::2] + cubes[:, ::2, 1::2] + cubes[:, 1::2, 1::2]
    np.testing.assert_allclose(rows[0], sums.ravel() / 4, atol=0.5)
    assert np.array_equal(rows[1:], new)
