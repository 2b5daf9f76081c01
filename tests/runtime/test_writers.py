import io
import json

import numpy as np
from gensim.models import KeyedVectors
from hypothesis import given, settings, strategies
from hypothesis.extra.numpy import array_shapes, arrays

from kerakd.runtime import writers

NUMBERS = strategies.floats(-1, 1, width=32) | strategies.floats(-1e9, 1e9, width=32)


def printed(vectors):
    rows = (b" ".join(b"%.6f" % number for number in row) for row in vectors.tolist())
    return [row.replace(b"-0.000000", b"0.000000") for row in rows]


@settings(derandomize=True, deadline=None)
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=NUMBERS))
def test_numbers_are_formatted_as_printf_would(vectors):
    assert list(writers.format_rows(vectors)) == printed(vectors)


def test_many_rows_are_formatted_in_order():
    vectors = np.random.default_rng(0).normal(size=(700, 100)).astype(np.float32)
    assert list(writers.format_rows(vectors)) == printed(vectors)


def test_gensim_loads_words_with_spaces_repeats_and_blanks(tmp_path):
    given = ["new york", "", "привет", "new\u00a0york", " ", "a\nb", "привет", "null", "a\0"]
    words = [word for batch in writers.distinct_keys([given[:4], given[4:]]) for word in batch]
    vectors = np.arange(10, dtype=np.float32).reshape(5, 2) / 8
    with (tmp_path / "out.vec").open("wb") as file:
        writers.write_word2vec(file, [(words[:2], vectors[:2]), (words[2:], vectors[2:])], 2)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "out.vec")
    assert loaded.index_to_key == ["new_york", "привет", "a_b", "null", "a\0"]
    np.testing.assert_array_equal(loaded.vectors, vectors)


def test_npy_holds_the_same_bytes_as_numpy_saves():
    vectors = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    for batches, whole in [([vectors[:2], vectors[2:]], vectors), ([], vectors[:0])]:
        ours, theirs = io.BytesIO(), io.BytesIO()
        writers.write_npy(ours, [([], batch) for batch in batches], 3)
        np.save(theirs, whole)
        assert ours.getvalue() == theirs.getvalue()


def test_json_lines_keep_any_text():
    texts = ['say "hi" \\ %s', "", "a\nb"]
    file = io.BytesIO()
    writers.write_jsonl(file, [(texts, np.array([[0.5, -12.25]] * 3))], "text")
    rows = [json.loads(line) for line in file.getvalue().splitlines()]
    assert rows == [{"text": text, "vector": [0.5, -12.25]} for text in texts]
