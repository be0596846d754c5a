import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.store.writer import writing


@settings(max_examples=15)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=5))
def test_rows_read_back_as_appended_whether_blocked_or_not(counts):
    values = np.random.default_rng(0).integers(0, 256, (sum(counts), 3, 2), np.uint8)
    with tempfile.TemporaryDirectory() as folder, writing(Path(folder)) as writer:
        for part in np.split(values, np.cumsum(counts)[:-1]):
            writer.append({"signature": part, "time": part})
        writer.commit()
        snapshot = Snapshot(writer.catalogue)
        assert snapshot.column("signature").shape[1:] == (3, 2, 64)
        for name in ("signature", "time"):
            assert (snapshot.take(name, np.arange(len(values))) == values).all()
