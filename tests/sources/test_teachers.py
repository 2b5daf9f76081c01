import itertools
import string

import numpy as np
import pandas as pd
import pytest

from kerakd.base.errors import InputError
from kerakd.sources.teachers import TableTeacher, Teacher, open_teacher


def test_a_table_folds_words_and_gives_zeros_for_those_it_lacks():
    teacher = TableTeacher(pd.Series(["Straße", "cat"]), [[1, 2], [3, 4]])
    assert isinstance(teacher, Teacher)
    expected = np.float32([[3, 4], [0, 0], [1, 2]])
    np.testing.assert_array_equal(teacher.embed(["CAT", "dog", "strasse"]), expected, strict=True)
    assert teacher.embed([]).shape == (0, 2)


def test_the_first_usable_row_of_a_repeated_word_wins():
    words = ["Apple", "apple", "us", "US", "nil", "", "Apple"]
    vectors = [[1, 1], [2, 2], [np.nan, 3], [4, 4], [0, 0], [6, 6], [7, 7]]
    teacher = TableTeacher(words, vectors)
    assert sorted(teacher.vocabulary.words) == ["apple", "us"]
    assert teacher.embed(["apple", "us"])[:, 0].tolist() == [1, 4]
    assert TableTeacher(words, vectors, cased=True).embed(words[:4])[:, 0].tolist() == [1, 2, 0, 4]


def test_in_a_sorted_table_capitals_do_not_win_by_coming_first():
    lower = ["".join(pair) for pair in itertools.product(string.ascii_lowercase, repeat=2)]
    words = sorted(lower + [word.upper() for word in lower])
    teacher = TableTeacher(words, [[1.0 + word.islower()] for word in words])
    assert (teacher.embed(lower) == 2).all()


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        (np.ones((3, 4)), r"each of the 2 words; got float64 of shape \(3, 4\)"),
        (np.ones(2), r"shape \(2,\)"),
        ([[1, 2], [3]], "different lengths"),
        ([["1"], ["2"]], "matrix of numbers"),
        (None, "matrix of numbers"),
        (np.zeros((2, 4)), "no word with a vector"),
    ],
)
def test_a_bad_matrix_is_refused(vectors, cause):
    with pytest.raises(InputError, match=cause):
        TableTeacher(["a", "b"], vectors)


def test_a_vector_file_is_a_teacher_named_without_its_folder(tmp_path):
    file = tmp_path / "tiny.vec"
    file.write_text("3 2\ncat 1 2\nbad nan 1\ndog 3 4\n")
    teacher = open_teacher(str(file))
    assert (teacher.name, teacher.dim) == ("tiny.vec", 2)
    assert teacher.embed(["dog", "bad"]).tolist() == [[3, 4], [0, 0]]
    with pytest.raises(InputError, match="no layers"):
        open_teacher(str(file), layer=3)


def test_a_hub_teacher_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"hub extra"):
        open_teacher("hf:some/model")
