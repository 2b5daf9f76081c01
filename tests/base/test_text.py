import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerakd.base import text
from kerakd.base.alphabet import LAST_CODE_POINT, PAGE_BITS, Alphabet

ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("ßİΣς'’ \0-"))


@pytest.mark.parametrize(
    ("word", "folded"),
    [("Straße", "strasse"), ("ΤΗΣ", "τησ"), ("της", "τησ"), ("İz", "iz"), ("ﬁ’s", "fi's")],
)
def test_words_fold_as_frequency_lists_store_them(word, folded):
    assert text.fold(word) == folded


def test_a_cased_model_keeps_case_and_sharp_s():
    assert text.fold("Straße", cased=True) == "Straße"


@given(ANY_TEXT, st.booleans())
def test_the_alphabet_finishes_the_fold_that_a_host_starts(word, cased):
    alphabet = Alphabet("abcsiσ'", cased)
    by_host = text.Normaliser(text.replacements(cased))(word)
    np.testing.assert_array_equal(alphabet.ids([by_host]), alphabet.ids([text.fold(word, cased)]))


@given(ANY_TEXT)
def test_composed_and_decomposed_text_normalise_alike(word):
    normalise = text.Normaliser(text.replacements(False))
    assert normalise(unicodedata.normalize("NFD", word)) == normalise(word)
    assert "\0" not in normalise(word)


@given(st.lists(ANY_TEXT.map(lambda word: word.replace("\0", "") * 3)))
def test_a_row_holds_the_head_and_the_tail_of_its_word(words):
    kept = [word if len(word) <= 32 else word[:16] + word[-16:] for word in words]
    rows = text.pack(words)
    assert rows.tolist() == [[*map(ord, word), *[0] * (32 - len(word))] for word in kept]
    assert text.unpack(rows) == kept


@given(ANY_TEXT)
def test_split_follows_the_documented_rule(sentence):
    pieces = re.split(f"[{re.escape(text.SEPARATORS)}]", sentence)
    assert text.split(sentence) == [word for piece in pieces if (word := piece.strip("'’"))]


def test_split_keeps_inner_apostrophes_only():
    assert text.split("'Don't' — re-run it, ok?") == ["Don't", "re", "run", "it", "ok"]


def test_the_paged_table_is_the_whole_table():
    alphabet = Alphabet("abcéя漢")
    offsets, ids = alphabet.paged_table()
    points = np.arange(LAST_CODE_POINT + 1)
    np.testing.assert_array_equal(ids[points + offsets[points >> PAGE_BITS]], alphabet.table)
    assert len(ids) < 16_000
