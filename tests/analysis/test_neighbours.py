import html
import re

import numpy as np
from gensim.models import KeyedVectors
from tensorboard.plugin_util import markdown_to_safe_html

from kerakd.analysis.neighbours import markdown_table, neighbours


def test_neighbours_are_gensims():
    vectors = np.random.default_rng(0).normal(size=(200, 8)).astype(np.float32)
    pool = [f"w{row}" for row in range(200)]
    peer = KeyedVectors(8)
    peer.add_vectors(pool, vectors)
    wanted = [[word for word, _ in peer.most_similar(query, topn=7)] for query in pool[:9]]
    assert neighbours(pool[:9], vectors[:9], pool, vectors) == wanted


def test_a_small_pool_gives_what_it_has_and_a_zero_vector_gives_nothing():
    vectors = np.array([[1, 0], [0, 0]])
    assert neighbours(["a", "z"], vectors, ["a", "b"], np.eye(2)) == [["b"], []]


def test_words_stay_text_in_tensorboards_markdown():
    words = ["<script>", "a|b", "*x*", "`y`", "[a](b)", "&amp;", "\\", "$x^2$", "привет", "_a_"]
    page = markdown_to_safe_html(markdown_table(words, {"Near": [[word, "z"] for word in words]}))
    cells = re.findall("<td>([^<]*)</td>", page)
    assert list(map(html.unescape, cells)) == [c for word in words for c in (word, f"{word}, z")]
