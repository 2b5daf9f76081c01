import numpy as np
import pytest

from kerakd.base.arrays import unit
from kerakd.retrieval.shortlist import Int8Table

SHAPES = {
    "spread": lambda noise: noise,
    "crowded": lambda noise: 1 + 0.02 * noise,
    "spiky": lambda noise: noise**5,
    "positive": np.abs,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dim", [3, 24, 225])
def test_the_shortlist_holds_every_true_neighbour(shape, dim):
    vectors = SHAPES[shape](np.random.default_rng(0).normal(size=(3050, dim)))
    table, queries = np.split(unit(vectors), [3000])
    rounded = Int8Table(np.array_split(table, 7))
    for query in queries:
        assert set(np.argsort(table @ query)[-10:]) <= set(rounded.shortlist(query, 10))


def test_the_shortlist_is_short():
    table = unit(np.random.default_rng(0).normal(size=(5000, 64)))
    assert len(Int8Table([table]).shortlist(table[0], 10)) < 100


def test_a_small_table_with_a_zero_row_is_listed_whole():
    table = np.float32([[1, 0], [0, 0], [-1, 0]])
    assert Int8Table([table]).shortlist(table[0], 7).tolist() == [0, 1, 2]


def test_rows_that_are_left_out_take_no_place():
    table = Int8Table([np.float32([[1, 0], [0.8, 0.6], [0, 1], [-1, 0]])])
    assert table.shortlist(np.float32([1, 0]), 2, without=[0]).tolist() == [1, 2]
    assert table.shortlist(np.float32([1, 0]), 9, without=[0]).tolist() == [1, 2, 3]
