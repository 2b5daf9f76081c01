"""The table that turns any code point into a small id, folding case on the way."""

import functools
import string
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from kerakd.base import text

PAD, SPACE, START, END = range(4)
FIRST_STRANGER = 4
STRANGERS = 32
"""Characters outside the alphabet share this many ids, by code point."""

PAGE_BITS = 8
LAST_CODE_POINT = 0x323FF
"""The end of the last script. Anything higher reads as this, so that the table stays short."""


class Alphabet:
    """The characters that a model tells apart.

    Ids run: the four marks, the strangers, the digits, the letters. So one comparison tells
    whether a character makes its word a code, which is never treated as a typo.

    Args:
        characters: Folded characters. The digits 0-9 are always added.
        cased: Whether case is kept.
    """

    def __init__(self, characters: Iterable[str], cased: bool = False):
        kept = (set(characters) | set(string.digits)) - {" ", "\0"}
        self.characters = "".join(sorted(kept, key=lambda char: (not char.isdigit(), char)))
        self.cased = cased
        self.first_digit = FIRST_STRANGER + STRANGERS
        self.first_letter = self.first_digit + sum(map(str.isdigit, kept))
        self.size = self.first_digit + len(kept)

    @classmethod
    def of(cls, words: Iterable[str], cased: bool = False) -> Self:
        """Returns the alphabet of some folded words."""
        return cls("".join(words), cased)

    @functools.cached_property
    def code_points(self) -> np.ndarray:
        """The code point of each id; zero for the marks and the strangers."""
        points = np.zeros(self.size, np.int32)
        points[SPACE] = ord(" ")
        points[self.first_digit :] = list(map(ord, self.characters))
        return points

    @functools.cached_property
    def table(self) -> np.ndarray:
        """The id of each code point."""
        ids = FIRST_STRANGER + np.arange(LAST_CODE_POINT + 1, dtype=np.int32) % STRANGERS
        ids[0] = PAD
        spelt = np.flatnonzero((self.code_points > 0) & (self.code_points < LAST_CODE_POINT))
        ids[self.code_points[spelt]] = spelt
        for char, folded in text.folds(self.cased).items():
            if char not in text.replacements(self.cased):
                ids[ord(char)] = ids[ord(folded)]
        return ids

    def paged_table(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns `table` with repeated pages shared: `ids[c + offsets[c >> PAGE_BITS]]`."""
        pages = self.table.reshape(-1, 1 << PAGE_BITS)
        distinct, which = np.unique(pages, axis=0, return_inverse=True)
        offsets = (which.ravel() - np.arange(len(pages))) << PAGE_BITS
        return offsets.astype(np.int32), distinct.ravel()

    def ids(self, words: Sequence[str]) -> np.ndarray:
        """Returns the ids of normalised words, `(len(words), MAX_CHARS)`."""
        return self.table[np.minimum(text.pack(words), LAST_CODE_POINT)]
