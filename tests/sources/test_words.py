import os
import random

import numpy as np
import pytest
import wordfreq

from kerakd.base.errors import InputError
from kerakd.sources.words import Vocabulary, describe_words, read_word_set, read_words

ENGLISH = [word for word in wordfreq.top_n_list("en", 2000, "small") if word.isalpha()]


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "words.txt").write_text(text, encoding="utf-8")
        return str(tmp_path / "words.txt")

    return save


def test_wordfreq_gives_its_own_shares_and_no_smashed_numbers():
    vocabulary = read_words("wordfreq:da", limit=5000, exclude={"Og"})
    shares = wordfreq.get_frequency_dict("da")
    assert len(vocabulary.words) == 5000
    assert not {"og", "00", "0000"} & set(vocabulary.words)
    np.testing.assert_allclose(
        vocabulary.frequencies[:9], [shares[w] for w in vocabulary.words[:9]]
    )


def test_wordfreq_keeps_words_with_combining_marks():
    assert "में" in read_words("wordfreq:hi", limit=10).words


def test_a_cased_model_gets_capitals_and_final_sigma_from_wordfreq():
    words = read_words("wordfreq:el", cased=True, limit=3000, exclude={"και"}).words
    assert {"της", "Της", "ΤΗΣ"} <= set(words)
    assert not {"τησ", "και", "Και"} & set(words)


def test_an_unknown_language_is_not_swapped_for_another():
    with pytest.raises(InputError, match=r"wordfreq has ar, .*got 'cy'"):
        read_words("wordfreq:cy")


def test_counts_become_shares_and_case_variants_add_up(save):
    vocabulary = read_words(save("word,count\ndog,30\nStraße,25\nSTRASSE,25\ncat,20\n"))
    assert vocabulary.words == ["strasse", "dog", "cat"]
    np.testing.assert_allclose(vocabulary.frequencies, [0.5, 0.3, 0.2])


def test_a_corpus_is_split_and_counted(save):
    spec = save("The cat’s dog, the dog; 'the' end\n")
    vocabulary = read_words(spec)
    assert vocabulary.words == ["the", "dog", "cat's", "end"]
    np.testing.assert_allclose(vocabulary.frequencies, np.array([3, 2, 1, 1]) / 7)
    assert read_words(spec, cased=True, limit=2, exclude={"dog"}).words == ["the", "The"]


def test_a_vector_file_gives_its_vocabulary(save):
    assert read_words(save("".join(f"{word} 0.5 -1 2\n" for word in ENGLISH))).words == ENGLISH


def test_a_frequency_table_with_many_columns_is_not_taken_for_vectors(save):
    header = "\t".join(["Word", "FREQcount", *"abcdefgh"])
    rows = ["\t".join([word, count, *["0.5"] * 8]) for word, count in [("a", "1"), ("b", "3")]]
    assert read_words(save("\n".join([header, *rows]))).frequencies.tolist() == [0.75, 0.25]


def test_a_prefix_settles_an_ambiguous_file(save):
    path = save("new york\nnew delhi\n")
    with pytest.raises(InputError, match="could be a word list or a corpus"):
        read_words(path)
    assert sorted(read_words(f"list:{path}").words) == ["new delhi", "new york"]
    assert read_words(f"corpus:{path}").words == ["new", "york", "delhi"]


def test_a_pipe_is_not_half_consumed_by_telling_its_kind(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="is a stream"):
        read_words(str(tmp_path / "pipe"))


def test_a_list_in_frequency_order_keeps_it_and_follows_zipf():
    words = [word[::-1] for word in ENGLISH]  # No language of wordfreq's could order these.
    vocabulary = Vocabulary.from_words(iter(words))
    assert vocabulary.words == words
    assert vocabulary.frequencies[99] / vocabulary.frequencies[999] == pytest.approx(10, rel=0.02)
    assert vocabulary.frequencies.sum() <= 1


@pytest.mark.parametrize("in_wordfreq", [True, False])
def test_the_order_of_any_other_list_does_not_matter(in_wordfreq):
    words = ENGLISH if in_wordfreq else [f"{word}qx" for word in ENGLISH]
    by_spelling = Vocabulary.from_words(sorted(words))
    shuffled = Vocabulary.from_words(random.Random(0).sample(words, len(words)))
    assert by_spelling.words == shuffled.words
    assert sorted(shuffled.words) == sorted(words)
    if in_wordfreq:
        assert shuffled.words[:3] == ["the", "to", "and"]
    else:
        np.testing.assert_allclose(shuffled.frequencies, 1 / len(words))


@pytest.mark.parametrize("words", ["cat", None, ["cat", None], ["cat", float("nan")]])
def test_anything_but_a_collection_of_strings_is_refused(words):
    with pytest.raises(InputError, match="strings"):
        Vocabulary.from_words(words)


def test_word_sets_are_folded_distinct_and_in_order(save):
    words = read_word_set([save("Zeta\nalpha\nZETA\n"), "codespell"], cased=False)
    assert words[:2] == ["zeta", "alpha"]
    assert "recieve" in words
    assert "receive" not in words


def test_descriptions_hold_no_folders():
    assert describe_words("list:/home/me/words.txt") == ("words.txt", "")
    assert describe_words("tfds:news/data_dir=/home/me") == ("tfds:news", "")
    assert "CC BY-SA 4.0" in describe_words("wordfreq:de")[1]
