import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.descriptors import embedding
from shotfind.engine.search.scans.nibbles import compiled_sums, estimate_products, plain_sums

cases = given(st.integers(0, 1000), st.sampled_from([512, 768, 2048]))


def unit_vectors(seed, width):
    """Like a network's: a common direction, and a few dimensions far larger than the rest."""
    random = np.random.default_rng(seed)
    vectors = random.standard_normal((20, width)) + random.standard_cauchy(width).clip(-20, 20) / 3
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


@cases
def test_stored_embeddings_keep_their_cosines(seed, width):
    vectors = unit_vectors(seed, width)
    rotated = embedding.rotate(vectors)
    codes = embedding.encode(rotated)
    assert embedding.decode(*codes) @ rotated[0] == pytest.approx(vectors @ vectors[0], abs=0.002)
    assert embedding.products(codes, rotated[0]) == pytest.approx(vectors @ vectors[0], abs=0.002)


@cases
def test_the_scan_of_high_nibbles_is_close_even_for_a_vector_with_itself(seed, width):
    rotated = embedding.rotate(unit_vectors(seed, width))
    codes = embedding.encode(rotated)
    estimates = estimate_products(codes.high, codes.scale, 112 * rotated[0]) / 112
    assert estimates == pytest.approx(rotated @ rotated[0], abs=0.035)


def test_the_rotation_is_part_of_the_format():
    assert embedding.rotate(np.arange(4.0)).tolist() == pytest.approx([-3.0, 2.0, 1.0, 0.0])


@cases
def test_the_compiled_and_the_plain_scan_both_give_the_sum_over_nibbles(seed, width):
    random = np.random.default_rng(seed)
    plane, weights = random.integers(0, 256, (300, width // 2), np.uint8), random.integers(-9, 10, width, np.int16)
    expected = np.hstack([plane % 16, plane // 16]).astype(int) @ weights - 77
    for scan in (compiled_sums(), plain_sums):
        out = np.empty(300, np.float32)
        scan(plane, weights, -77, out)
        assert out.tolist() == expected.tolist()
