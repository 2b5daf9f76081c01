import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerakd.runtime import pieces

# Stems that end on either side of the eighth and the sixteenth byte.
STEMS = st.sampled_from(["", "x" * 7, "x" * 14, "x" * 16])
WORDS = st.lists(
    st.builds(str.__add__, STEMS, st.text("ab\0é \t\r\v\x08\x0e", max_size=3)), max_size=40
)


class Numbers:
    """Numbers the pieces that it is asked about, repeats too."""

    def __init__(self):
        self.asked = []

    def __call__(self, new):
        self.asked += new
        return np.arange(len(self.asked) - len(new), len(self.asked))


@pytest.mark.parametrize(
    ("short", "slot_bits"), [(0, 1), (0, 10), (10**6, 10)], ids=["colliding", "sparse", "short"]
)
@given(calls=st.lists(WORDS, max_size=3))
def test_the_pieces_are_those_of_a_plain_split(short, slot_bits, calls):
    index, numbers = pieces.PieceIndex(), Numbers()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "_SHORT", short)
        patch.setattr(pieces, "_SLOT_BITS", slot_bits)
        patch.setattr(pieces, "_STEP", 7)
        for words in calls:
            texts = [" ".join(words * 2), "", *words]
            rows, counts = index.rows(texts, numbers)
            expected = [text.encode().split() for text in texts]
            assert [numbers.asked[at] for at in rows] == [p for text in expected for p in text]
            assert counts.tolist() == list(map(len, expected))


def test_a_piece_of_long_texts_is_asked_for_once():
    index, numbers = pieces.PieceIndex(), Numbers()
    for _ in range(2):
        rows, _ = index.rows(["the cat saw the other cat " * 4000], numbers)
    assert (sorted(numbers.asked), len(rows)) == ([b"cat", b"other", b"saw", b"the"], 24_000)
