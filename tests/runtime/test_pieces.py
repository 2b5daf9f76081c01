import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerakd.runtime import pieces

# Stems that end on either side of the eighth and the sixteenth byte.
STEMS = st.sampled_from(["", "x" * 7, "x" * 14, "x" * 16])
WORDS = st.lists(st.builds(str.__add__, STEMS, st.text("ab\0é ", max_size=3)), max_size=40)


@pytest.mark.parametrize("slot_bits", [1, 17], ids=["colliding", "roomy"])
@given(words=WORDS)
def test_the_pieces_are_those_of_a_plain_split(slot_bits, words):
    data = " ".join(words * 2).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "_SHORT", 0)
        patch.setattr(pieces, "_SLOT_BITS", slot_bits)
        found, places = pieces.split(data)
    assert [found[at] for at in places] == data.split()


def test_repeats_in_a_long_text_share_a_piece():
    found, places = pieces.split(b"the cat saw the other cat " * 1000)
    assert (sorted(found), len(places)) == ([b"cat", b"other", b"saw", b"the"], 6000)
