"""Sends each word to the cheapest signature that can answer for it.

    known and short: lookup_N      unknown and short: the narrowest compose_N      long: embed

An empty word gets zeros without the network.
The route depends on the word alone, which is why its vector has the same bits in any batch.
"""

import collections
from collections.abc import Iterable, Sequence

import numpy as np

from kerakd.base import text
from kerakd.base.metadata import Metadata
from kerakd.runtime.graph import Graph, Outputs

_NETWORK_CHUNK, _LOOKUP_CHUNK = 64, 256  # Rows per call: as many as stay in the processor's cache.
_FEW = 4  # Up to this many rows, a call for each costs less than planning for a new batch size.
_BLOCK = 16_384  # Words routed at a time, which bounds the memory used beside the result.


class Router:
    """Runs normalised words through a graph."""

    def __init__(self, graph: Graph, metadata: Metadata):
        self._graph, self._has_lexicon = graph, metadata.has_lexicon
        self._width = metadata.widths[-1] if metadata.widths else text.MAX_CHARS
        self._lookup = f"lookup_{self._width}"
        self._signatures = {width: f"compose_{width}" for width in metadata.widths}
        self._signatures[text.MAX_CHARS] = "embed"
        shapes = {"vector": (1, metadata.dim), "weight": (1,), "boundary": (1, text.MAX_CHARS)}
        self._empty = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        self._narrowest = [
            min(width for width in self._signatures if width >= length)
            for length in range(text.MAX_CHARS + 1)
        ]

    def one(self, word: str) -> Outputs:
        """Returns one row of `vector` and `weight`. For one word, `fill` outweighs the graph."""
        if self._has_lexicon and len(word) <= self._width:
            out = self._graph.call(self._lookup, text.pack_one(word, self._width))
            if out["known"].item():
                return out
        if not word:
            return self._empty
        word = text.clip(word)
        width = self._narrowest[len(word)]
        return self._graph.call(self._signatures[width], text.pack_one(word, width))

    def fill(self, words: Sequence[str], out: Outputs) -> None:
        """Writes `vector` or `weight` or both, running the network only for words that need it."""
        if len(words) <= _FEW:
            for row, word in enumerate(words):
                _put(self.one(word), out, row)
            return
        for start in range(0, len(words), _BLOCK):
            block = words[start : start + _BLOCK]
            part = {name: values[start : start + _BLOCK] for name, values in out.items()}
            self._compose(block, self._look_up(block, part), part)

    def boundaries(self, words: Sequence[str], out: np.ndarray) -> None:
        """Writes `boundary`, which only the network gives, into rows of `MAX_CHARS`."""
        out[:] = 0
        self._compose(words, range(len(words)), {"boundary": out})

    def unknown(self, words: Sequence[str]) -> list[int]:
        """Returns the places of the words that need the network."""
        return self._look_up(words, {})

    def describe(self, words: Sequence[str]) -> Outputs:
        """Returns every output of the `embed` signature."""
        chunk = 1 if len(words) <= _FEW else _NETWORK_CHUNK // 2
        out = self._graph.run("embed", text.pack(words or [""]), chunk)
        return {name: values[: len(words)] for name, values in out.items()}

    def _look_up(self, words: Sequence[str], out: Outputs) -> list[int]:
        """Fills the known words' rows of `out`, and returns the numbers of the other rows."""
        if not (self._has_lexicon and words):
            return list(range(len(words)))
        known = np.empty(len(words), np.float32)
        codes = text.pack(words, self._width + 1)
        self._graph.run(self._lookup, codes[:, :-1], _LOOKUP_CHUNK, {**out, "known": known})
        return np.logical_or(known == 0, codes[:, -1]).nonzero()[0].tolist()

    def _compose(self, words: Sequence[str], rows: Iterable[int], out: Outputs) -> None:
        """Fills `rows` of each array in `out`, from the narrowest signature that fits each word."""
        groups = collections.defaultdict(list)
        for row in rows:
            if length := len(words[row]):
                groups[self._narrowest[min(length, text.MAX_CHARS)]].append(row)
            else:
                _put(self._empty, out, row)
        for width, group in groups.items():
            signature, codes = self._signatures[width], text.pack([words[r] for r in group], width)
            if len(group) <= _FEW:  # Chunks of one would do, but slow a short call by a twentieth.
                for at, row in enumerate(group):
                    _put(self._graph.call(signature, codes[at : at + 1]), out, row)
            else:
                for some, found in self._graph.chunks(signature, codes, _NETWORK_CHUNK):
                    _put(found, out, group[some])


def _put(found: Outputs, out: Outputs, rows: int | list[int]) -> None:
    """Copies results into rows of `out`, whose arrays may be wider."""
    for name, values in out.items():
        if values.ndim == 1:
            values[rows] = found[name][0] if isinstance(rows, int) else found[name]
        else:
            values[rows, : found[name].shape[1]] = found[name]
