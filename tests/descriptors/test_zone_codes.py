import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine import zones
from shotfind.engine.descriptors import zone_codes


def units(random, *shape):
    vectors = random.standard_normal(shape, np.float32)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(0, 1), st.floats(0, 1))
def test_a_point_lies_in_its_main_zone_and_so_do_the_cells_that_the_zone_pools(x, y):
    shares = zones.shares_at(x, y)
    assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
    zone = max(shares, key=shares.get)
    left, top, right, bottom = zones.ZONES[zone]
    assert left <= x <= right
    assert top <= y <= bottom
    rows, columns = np.nonzero(zones.coverage(10)[zone].reshape(10, 10) > 0.01)
    assert [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1] == pytest.approx(
        [10 * left, 10 * top, 10 * right, 10 * bottom]
    )


@pytest.mark.parametrize("width", [512, 768, 1024])
def test_products_with_codes_are_unbiased_at_any_width(width):
    random = np.random.default_rng(0)
    embeddings = units(random, 3, 9, width)
    apart = embeddings - embeddings.mean(axis=1, keepdims=True)
    codes = zone_codes.decode(
        *zone_codes.encode(embeddings, zone_codes.error_weights(np.empty((0, width), np.float32)))
    )
    assert (codes * zone_codes.fitted(apart)).sum() == pytest.approx((apart**2).sum(), rel=0.03)


def test_the_error_is_kept_out_of_the_directions_that_queries_use():
    random = np.random.default_rng(0)
    embeddings, directions = units(random, 3, 9, 768), units(random, 64, 768)
    sample, queries = (units(random, 500, 64) @ directions for _ in range(2))

    def error(weights):
        codes = zone_codes.decode(*zone_codes.encode(embeddings, weights))
        return ((codes - embeddings + embeddings.mean(axis=1, keepdims=True)) @ queries.T).std()

    assert error(zone_codes.error_weights(sample)) < 0.5 * error(zone_codes.error_weights(sample[:0]))


def test_a_picture_whose_zones_are_all_alike_still_has_zones():
    _, scales = zone_codes.encode(np.zeros((1, 9, 768), np.float32), zone_codes.error_weights(np.empty((0, 768))))
    assert ((scales > 0) & (scales < 1e-6)).all()
