import random

import numpy as np

from kerakd.analysis.importance import character_importance
from kerakd.base.text import pack


def one_hot(codes):
    return np.eye(128)[codes]


def test_a_layer_is_moved_only_by_the_characters_that_it_reads():
    def layers(words):
        return {"first": one_hot(pack(words)[:, 0]), "third": one_hot(pack(words)[:, 2])}

    importance = character_importance(layers, ["abcd", "efgh"], random.Random(0))
    # A substitute moves a one-hot row by sqrt(2). Two words drawn at random differ half the time.
    np.testing.assert_allclose(importance["first"], np.sqrt(2) * np.eye(32)[[0, 0]], rtol=1e-6)
    np.testing.assert_allclose(importance["third"], np.sqrt(2) * np.eye(32)[[2, 2]], rtol=1e-6)


def test_a_constant_layer_and_a_one_letter_alphabet_give_zeros():
    importance = character_importance(
        lambda words: {"flat": np.ones((len(words), 3))}, ["a" * 100], random.Random(0)
    )
    assert importance["flat"].tolist() == [[0] * 32]
