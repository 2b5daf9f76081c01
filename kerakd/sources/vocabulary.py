"""Words as a model reads them, commonest first, with how common each is."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable
from typing import Self

import numpy as np

from kerakd.base.arguments import as_strings
from kerakd.base.text import fold
from kerakd.sources import frequencies


@dataclasses.dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that a student is trained on.

    Attributes:
        words: Folded and distinct, commonest first.
        frequencies: Each word's share of running text.
    """

    words: list[str]
    frequencies: np.ndarray

    @classmethod
    def from_words(cls, words: Iterable[str], cased: bool = False) -> Self:
        """Estimates how common the words of a list without counts are.

        A list that seems to be in frequency order keeps it, and follows Zipf's law. Any other is
        put in order by `frequencies.rank`.
        """
        distinct = [word for word in dict.fromkeys(fold_words(words, cased)) if word]
        if not distinct or frequencies.in_frequency_order(distinct):
            return cls(distinct, frequencies.zipf(len(distinct)))
        return cls(*frequencies.rank(distinct))

    @classmethod
    def from_shares(cls, shares: Iterable[tuple[str, float]], cased: bool = False) -> Self:
        """Takes words with their shares of running text. Those that fold alike are added up."""
        totals: dict[str, float] = {}
        for word, share in shares:
            if key := fold(word, cased).strip():
                totals[key] = totals.get(key, 0.0) + share
        words = sorted(totals, key=totals.__getitem__, reverse=True)
        return cls(words, np.array([totals[word] for word in words]))

    def select(self, limit: int | None = None, exclude: Collection[str] = frozenset()) -> Self:
        """Returns the `limit` commonest words that are not among the folded words `exclude`."""
        exclude = frozenset(exclude)
        kept = (at for at, word in enumerate(self.words) if word not in exclude)
        rows = list(itertools.islice(kept, limit))
        return type(self)([self.words[at] for at in rows], self.frequencies[rows])


def fold_words(words: Iterable[str], cased: bool) -> list[str]:
    """Returns each word folded and trimmed. A blank one gives ""."""
    folded = ((word, fold(word, cased).strip()) for word in as_strings(words))
    # Most words are unchanged, and millions of second copies would add up.
    return [word if word == key else key for word, key in folded]
