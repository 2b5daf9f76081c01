"""The words that a file spells out, read from it when they are first needed."""

import functools
from collections.abc import Iterator

import numpy as np

from kerakd.base import text
from kerakd.base.alphabet import Alphabet
from kerakd.base.graph import Graph, Outputs
from kerakd.base.metadata import Metadata

_BATCH = 1024


class Vocabulary:
    """Reads the `spell` signature."""

    def __init__(self, graph: Graph, metadata: Metadata):
        self._graph, self._metadata = graph, metadata

    def words(self) -> tuple[str, ...]:
        """Returns the folded words, commonest first."""
        return self._spelt[0]

    def hidden_rows(self) -> list[int]:
        """Returns the rows of the words that are not to be offered."""
        return self._spelt[1]

    def core(self) -> list[str]:
        """Returns the words that have a vector of their own. Format 1 does not say."""
        if not (self._metadata.has_lexicon and self._metadata.format_version > 1):
            return []
        if not self._metadata.has_pointers:
            return list(self.words())
        return self._words_at(np.flatnonzero(self._graph.constant("table_store_homes")[1:] > 0))

    def compounds(self) -> list[str]:
        """Returns a format 2 lexicon's words that hold more than ASCII letters, digits and spaces.

        They are few, so finding them in its tables takes a tenth of the time of `words`.
        """
        letters, ends = (self._graph.constant(f"table_spellings_{x}") for x in ("letters", "ends"))
        points = Alphabet(self._metadata.alphabet).code_points.tolist()
        other = np.array([not _is_plain(chr(point)) for point in points])
        places = np.flatnonzero(other[letters[: ends[-1]]])
        return self._words_at([*dict.fromkeys(ends[2:].searchsorted(places, "right").tolist())])

    @functools.cached_property
    def _spelt(self) -> tuple[tuple[str, ...], list[int]]:
        words, hidden = list[str](), list[int]()
        for out in self._spell(np.arange(self._metadata.vocabulary_size)):
            hidden += (len(words) + np.flatnonzero(out.get("hidden", 0))).tolist()
            words += text.unpack(out["codes"])
        return tuple(words), hidden

    def _words_at(self, rows: np.ndarray | list[int]) -> list[str]:
        return [word for out in self._spell(rows) for word in text.unpack(out["codes"])]

    def _spell(self, rows: np.ndarray | list[int]) -> Iterator[Outputs]:
        for start in range(0, len(rows), _BATCH):
            yield self._graph.call("spell", np.array(rows[start : start + _BATCH], np.int32))


def _is_plain(char: str) -> bool:
    return char == " " or (char.isascii() and char.isalnum())
