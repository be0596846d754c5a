"""A new file is hashed while it is decoded, and is still known by every one of its bytes."""

import io
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Mark
from shotfind.engine.indexing import identity
from shotfind.engine.media import blocks
from shotfind.engine.store import files
from tests.films import slideshow


@pytest.fixture
def hashed(monkeypatch):
    """The numbers of the blocks that were read only to be hashed."""
    numbers, read_blocks = [], blocks.read_blocks
    monkeypatch.setattr(identity, "read_blocks", lambda path, some: numbers.extend(some) or read_blocks(path, some))
    return numbers


def padded(path, spare_blocks):
    """A film that ends in bytes which no decoder reads."""
    size = spare_blocks * blocks.BLOCK_BYTES
    slideshow(path, ["moon"], seconds=1, size=(64, 36), rate=2)
    path.write_bytes(path.read_bytes() + (size + 8).to_bytes(4) + b"free" + bytes(size))
    return path


@given(st.binary(min_size=1, max_size=70), st.lists(st.tuples(st.integers(0, 80), st.integers(1, 40)), max_size=8))
def test_any_reads_give_the_files_bytes_and_its_blocks_hashes(tmp_path_factory, data, reads):
    path = tmp_path_factory.getbasetemp() / "blocks"
    path.write_bytes(data)
    with pytest.MonkeyPatch.context() as patch, blocks.hashing_reads(True) as hashes, io.FileIO(path) as file:
        patch.setattr(blocks, "BLOCK_BYTES", 16)
        patch.setattr(blocks, "_KEPT_BLOCKS", 2)
        reader = blocks.hashed_if_wanted(file)
        for position, size in reads:
            reader.seek(position)
            got = reader.read(size)
            assert got == data[position : min(position + size, position // 16 * 16 + 16)]
            assert reader.tell() == position + len(got)
    touched = {position // 16 for position, _ in reads if position // 16 * 16 < len(data)}
    assert hashes == {number: blocks.block_hash(data[16 * number :][:16]) for number in touched}


def test_a_decoder_that_opens_the_file_again_does_not_read_it_again(tmp_path):
    (path := tmp_path / "film").write_bytes(b"first")
    with blocks.hashing_reads(True):
        for _ in range(2):
            with io.FileIO(path) as file:
                assert blocks.hashed_if_wanted(file).read(5) == b"first"
            path.write_bytes(b"other")


def test_only_what_the_decoder_skips_is_read_again_and_every_byte_counts(archive, hashed):
    library, path = archive.library, padded(archive.videos / "new.mp4", 8)
    assert library.index().decoded == 1
    assert hashed
    assert 0 not in hashed
    copy, edited = (shutil.copy(path, archive.videos / name) for name in ("copy.mp4", "edited.mp4"))
    with open(edited, "r+b") as file:
        os.pwrite(file.fileno(), b"x", 4 * blocks.BLOCK_BYTES)
    assert files.sample(edited) == files.sample(copy)
    report = library.index()
    assert (report.recognised, report.decoded) == (1, 1)


def test_a_copy_of_a_video_whose_run_was_cut_short_is_known(archive):
    def interrupt(progress):
        if progress.stage == "decode" and progress.files_done:
            raise KeyboardInterrupt

    library, path = archive.library, padded(archive.videos / "new.mp4", 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shotfind.engine.indexing.progress._REPORT_SECONDS", -1)
        with pytest.raises(KeyboardInterrupt):
            library.index(on_progress=interrupt)
    assert library.status().analyses[0].videos == 4
    copy = shutil.copy(path, archive.videos.parent / "copy.mp4")
    library.index(copy)
    assert library.summary().videos == library.status().analyses[0].videos == 4


def test_a_file_that_is_moved_before_it_is_hashed_keeps_its_video_and_marks(archive):
    library, path = archive.library, padded(archive.videos / "new.mp4", 2)
    with pytest.MonkeyPatch.context() as patch:  # as if the run had been killed first
        patch.setattr("shotfind.engine.store.contents.set_digest", lambda *_: None)
        library.index()
    library.basket.add(Mark(path, 0, 0, 1))
    moved = path.rename(path.with_name("moved.mp4"))
    assert library.index().decoded == 0
    assert [(mark.video, mark.state) for mark in library.basket] == [(moved, "present")]
    shutil.copy(moved, path)
    assert library.index().decoded == 0
