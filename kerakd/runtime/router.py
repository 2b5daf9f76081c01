"""Sends each word to the cheapest signature that can answer for it.

    known and short: lookup_N      unknown and short: the narrowest compose_N      long: embed

The route depends on the word alone, which is why its vector has the same bits in any batch.
"""

from collections.abc import Sequence

import numpy as np

from kerakd.base import text
from kerakd.base.metadata import Metadata
from kerakd.runtime.graph import Graph, Outputs

_NETWORK_CHUNK, _LOOKUP_CHUNK = 32, 256  # Rows per call: as many as stay in the processor's cache.
_FEW = 4  # Up to this many rows, a call for each costs less than planning for a new batch size.
_BLOCK = 16_384  # Words routed at a time, which bounds the memory used beside the result.


class Router:
    """Runs normalised words through a graph."""

    def __init__(self, graph: Graph, metadata: Metadata):
        self._graph, self._metadata = graph, metadata
        self._width = metadata.widths[-1] if metadata.widths else text.MAX_CHARS
        self._lookup = f"lookup_{self._width}"

    def vector(self, word: str) -> np.ndarray:
        """Returns `encode([word])["vector"]`. For one word, sorting rows outweighs the graph."""
        if self._metadata.has_lexicon and len(word) <= self._width:
            out = self._graph.call(self._lookup, text.pack_one(word, self._width))
            if out["known"].item():
                return out["vector"]
        for width in self._metadata.widths:
            if len(word) <= width:
                return self._graph.call(f"compose_{width}", text.pack_one(word, width))["vector"]
        return self._graph.call("embed", text.pack([word]))["vector"]

    def encode(self, words: Sequence[str]) -> Outputs:
        """Returns `vector` and `weight`, running the network only for words that need it."""
        out = {
            "vector": np.empty((len(words), self._metadata.dim), np.float32),
            "weight": np.empty(len(words), np.float32),
        }
        for start in range(0, len(words), _BLOCK):
            codes = text.pack(words[start : start + _BLOCK])
            block = {name: values[start : start + _BLOCK] for name, values in out.items()}
            self._compose(codes, self._look_up(codes, block), block)
        return out

    def boundaries(self, words: Sequence[str]) -> np.ndarray:
        """Returns `boundary`, which only the network gives."""
        out = {"boundary": np.zeros((len(words), text.MAX_CHARS), np.float32)}
        self._compose(text.pack(words), np.arange(len(words)), out)
        return out["boundary"]

    def describe(self, words: Sequence[str]) -> Outputs:
        """Returns every output of the `embed` signature."""
        out = self._run_network("embed", text.pack(words or [""]))
        return {name: values[: len(words)] for name, values in out.items()}

    def _look_up(self, codes: np.ndarray, out: Outputs) -> np.ndarray:
        """Fills the known words' rows of `out`, and returns the numbers of the other rows."""
        if not self._metadata.has_lexicon:
            return np.arange(len(codes))
        known = np.empty(len(codes), np.float32)
        heads = codes[:, : self._width]
        self._graph.run(self._lookup, heads, _LOOKUP_CHUNK, {**out, "known": known})
        return np.flatnonzero((known == 0) | ~_fit(codes, self._width))

    def _compose(self, codes: np.ndarray, rows: np.ndarray, out: Outputs) -> None:
        """Fills `rows` of each array in `out`, from the narrowest signature that fits each word."""
        for width in [*self._metadata.widths, text.MAX_CHARS]:
            if not len(rows):
                return
            fits = _fit(codes, width)[rows]
            chosen, rows = rows[fits], rows[~fits]
            if len(chosen):
                signature = "embed" if width == text.MAX_CHARS else f"compose_{width}"
                found = self._run_network(signature, codes[chosen, :width])
                for name, values in out.items():
                    values[(chosen, *map(slice, found[name].shape[1:]))] = found[name]

    def _run_network(self, signature: str, codes: np.ndarray) -> Outputs:
        return self._graph.run(signature, codes, 1 if len(codes) <= _FEW else _NETWORK_CHUNK)


def _fit(codes: np.ndarray, width: int) -> np.ndarray:
    """Tells which rows hold a word of at most `width` characters."""
    return codes[:, width] == 0 if width < text.MAX_CHARS else np.ones(len(codes), bool)
