"""Each test invents a language, in which a word lies near its root and far from all else."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerakd.base.arrays import unit
from kerakd.sources.derivations import find_cuts


def roots(count, seed=0, consonants="bcfgkmnprtvz", vowels="aiou"):
    rng = np.random.default_rng(seed)
    slots = [consonants, vowels, consonants, vowels, consonants]
    return list(dict.fromkeys("".join(rng.choice(list(s)) for s in slots) for _ in range(count)))


def cut(families, width=64):
    """Returns what `find_cuts` makes of families of words, in which `|` marks the true cuts."""
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(len(families), width))
    rows = sorted(
        (place, index, marked.replace("|", ""))
        for index, family in enumerate(families)
        for place, marked in enumerate(family)
    )
    words = [word for *_, word in rows]
    noise = 0.5 * rng.normal(size=(len(rows), width))
    cuts = find_cuts(words, unit(meanings[[index for _, index, _ in rows]] + noise))
    marked = {
        word: "|".join(word[a:b] for a, b in itertools.pairwise([0, *at, None]))
        for word, at in zip(words, cuts, strict=True)
    }
    return [[marked[word.replace("|", "")] for word in family] for family in families]


@pytest.mark.parametrize("width", [32, 768])
def test_stacked_affixes_are_all_cut(width):
    forms = ["{}", "{}|s", "{}|ful", "{}|ful|ly", "un|{}|ful", "un|{}|ful|ly"]
    families = [[form.format(root) for form in forms] for root in roots(40)]
    assert cut(families, width) == families


def test_spelling_changes_are_learnt_and_stay_with_the_stem():
    stems = roots(160)
    families = [
        *([s, f"{s}|ed", f"{s}|ing", f"{s}|es"] for s in stems[:70]),
        *([f"{s}e", f"{s}|ed", f"{s}|ing"] for s in stems[70:110]),
        *([f"{s}y", f"{s}i|ed", f"{s}i|es"] for s in stems[110:130]),
        *([s, f"{s}{s[-1]}|ed", f"{s}{s[-1]}|ing"] for s in stems[130:]),
    ]
    assert cut(families) == families


def test_endings_that_replace_one_another_are_cut_in_any_script():
    stems = roots(40, consonants="бвгдзклнпрст", vowels="аеиоу")
    families = [[f"{s}а", f"{s}|ы", f"{s}|у", f"{s}|ой", f"{s}|ами"] for s in stems]
    assert cut(families) == families


def test_a_compound_keeps_the_cuts_of_its_parts():
    stems = roots(40)
    families = [[s, f"{s}|er"] for s in stems]
    families[0] += [f"{stems[0]}|{stems[1]}|er", f"{stems[2]}|er|{stems[0]}"]
    assert cut(families) == families


def test_the_teacher_tells_a_derived_word_from_a_look_alike():
    others = [[f"{s}et"] for s in roots(200, seed=1)]  # Most words in -et have no parent.
    families = [[s, f"{s}|et"] for s in roots(20)]
    families += [["car"], ["carpet"], ["carp"], ["lock", "lock|et"]]
    assert cut(families + others) == families + others


def test_a_hyphen_is_a_morph_between_words_with_their_own_cuts():
    stems = roots(30)
    families = [[s, f"{s}|ed", f"{s}|'s"] for s in stems]
    families += [[f"well|-|{stems[0]}|ed"], ["-|x"], ["--"]]
    assert cut(families) == families


def test_an_endless_word_is_left_whole():
    families = [[s, f"{s}|s"] for s in roots(30)] + [["ab" * 100_000, "ab" * 100_000 + "s"]]
    assert cut(families) == families


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text("ab-", max_size=9) | st.text("ab", max_size=7), max_size=150))
def test_cuts_rise_and_lie_inside_the_word_for_any_list(words):
    cuts = find_cuts(words, unit(np.ones((len(words), 3))))
    for word, at in zip(words, cuts, strict=True):
        assert list(at) == sorted(set(at) & set(range(1, len(word))))
