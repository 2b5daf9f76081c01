"""The words that a file spells out, read from it when they are first needed."""

import functools

import numpy as np

from kerakd.base import text
from kerakd.base.graph import Graph

_BATCH = 1024


class Vocabulary:
    """Reads the `spell` signature, which has `size` rows."""

    def __init__(self, graph: Graph, size: int):
        self._graph, self._size = graph, size

    def words(self) -> tuple[str, ...]:
        """Returns the folded words, commonest first."""
        return self._spelt[0]

    def hidden_rows(self) -> list[int]:
        """Returns the rows of the words that are not to be offered."""
        return self._spelt[1]["hidden"]

    def core(self) -> list[str]:
        """Returns the words that have a vector of their own, or none if the file does not say."""
        return list(map(self.words().__getitem__, self._spelt[1]["core"]))

    @functools.cached_property
    def _spelt(self) -> tuple[tuple[str, ...], dict[str, list[int]]]:
        words, marked = list[str](), {"hidden": list[int](), "core": list[int]()}
        for start in range(0, self._size, _BATCH):
            rows = np.arange(start, min(start + _BATCH, self._size), dtype=np.int32)
            out = self._graph.call("spell", rows)
            words += text.unpack(out["codes"])
            for mark in marked.keys() & out:
                marked[mark] += rows[out[mark] > 0].tolist()
        return tuple(words), marked
