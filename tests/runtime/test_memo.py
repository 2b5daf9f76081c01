import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerakd.runtime.memo import Memo


def lengths_memo(capacity):
    """Returns a memo whose rows hold their key's length, and the list of the keys it computed."""
    computed = []

    def fill(keys, rows):
        if "stop" in keys:
            raise KeyboardInterrupt
        computed.extend(keys)
        rows[:, 0] = list(map(len, keys))

    return Memo(fill, 1, capacity), computed


@given(st.lists(st.lists(st.integers(0, 9))), st.integers(0, 12))
def test_rows_are_right_and_stay_so_whatever_is_asked_later(calls, capacity):
    memo, _ = lengths_memo(capacity)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kerakd.runtime.memo._FIRST_SIZE", 1)  # So that the table has to grow.
        answers = [memo.recall(["x" * length for length in call]) for call in calls]
    assert [table[rows, 0].tolist() for table, rows in answers] == calls


def test_a_key_is_computed_once_until_the_table_is_full():
    memo, computed = lengths_memo(3)
    for keys in "aba", "cb", "ad", "da":
        memo.recall(list(keys))
    assert computed == list("abc" + "ad")


@pytest.mark.parametrize("keys", [list("abcd"), ["x" * 1000]], ids=["many", "long"])
def test_what_is_over_the_bound_is_not_kept(keys):
    memo, computed = lengths_memo(3)
    memo.recall(keys)
    memo.recall(keys)
    assert computed == keys * 2


def test_an_interrupted_call_leaves_no_unwritten_row():
    memo, computed = lengths_memo(9)
    with pytest.raises(KeyboardInterrupt):
        memo.recall(["abc", "stop"])
    memo.recall(["abc"])
    assert computed == ["abc"]


def test_a_call_that_overlaps_another_neither_waits_nor_reads_its_unwritten_rows():
    overlapping = []

    def fill(keys, rows):
        rows[:] = np.nan
        if "outer" in keys:
            overlapping.append(memo.recall(["both"]))
        rows[:] = 1

    memo = Memo(fill, 1, 9)
    outer, _ = memo.recall(["outer", "both"])
    [(table, rows)] = overlapping
    assert table[rows].tolist() == [[1]]
    assert not np.shares_memory(table, outer)
