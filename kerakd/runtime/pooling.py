"""Gives a text the weighted mean of its words' vectors.

A text is cut at ASCII white space into pieces, such as `(dog's),`. A piece that was seen before has
a row in a `PieceStore`, and so needs none of the text rules.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np
from numpy import array, fromiter  # Python cannot cache a look-up in a module with `__getattr__`.

from kerakd.runtime.piece_store import PieceStore
from kerakd.runtime.sums import GATHERED, ONES, sum_rows, sum_spans

_BLOCK = 2**20  # Characters after which a block of whole texts ends, to bound the memory used.
_OVERHEAD = 32  # The characters that a text counts for beside its own, since it takes a row.
_SHORT = 2 * GATHERED  # Characters that can hold no more pieces than are gathered at once.
_FLOAT, _INDEX = np.dtype(np.float32), np.dtype(np.intp)


class Pooler:
    """Embeds texts. When its store has no more room, it starts a new one."""

    def __init__(self, new_store: Callable[[], PieceStore]):
        self._new_store, self._store = new_store, new_store()
        self._dim = self._store.dim
        self._unit_length = self._store.table.shape[1] == self._dim

    def embed(self, texts: list[str]) -> np.ndarray:
        """Returns a row for each text."""
        out = np.empty((len(texts), self._dim), np.float32)
        for start, end in itertools.pairwise(_block_edges(texts)):
            if end - start == 1:
                out[start:end] = self.embed_one(texts[start])
            else:
                self._embed_block(texts[start:end], out[start:end])
        return out

    def embed_one(self, text: str) -> np.ndarray:
        """Gives the same bits as `embed`, whose set-up takes ten times as long as this.

        Each Python call would add 2% to a sentence's time, so the usual case makes none.
        """
        if len(text) < _SHORT:
            store, pieces = self._store, text.encode("utf-8", "surrogatepass").split()
            try:
                rows = fromiter(map(store.__getitem__, pieces), _INDEX, len(pieces))
            except KeyError:
                rows = store.add(pieces)
                self._renew(store)
            total = ONES[len(pieces)].dot(store.table.take(rows, 0))
        else:
            total = self._sum_long(text)
        if self._unit_length:
            # NumPy divides by an array of the same type sooner than by a Python number.
            total /= array(math.sqrt(total.dot(total)) or 1.0, _FLOAT)
            return total[None]
        return total[None, :-1] / (total[-1] or 1.0)

    def _sum_long(self, text: str) -> np.ndarray:
        store = self._store
        if len(text) > _BLOCK:
            return store.sum_unkept(text)
        rows = store.add(text.encode("utf-8", "surrogatepass").split())
        self._renew(store)
        return sum_rows(store.table, rows)

    def _embed_block(self, texts: list[str], out: np.ndarray) -> None:
        store = self._store
        rows, counts = store.add_texts(texts)
        self._renew(store)
        sums = out if self._unit_length else np.empty((len(out), self._dim + 1), np.float32)
        sum_spans(store.table, rows, counts, sums)
        divisors = np.sqrt(np.vecdot(sums, sums)) if self._unit_length else sums[:, -1]
        np.divide(sums[:, : self._dim], np.where(divisors, divisors, 1)[:, None], out)

    def _renew(self, store: PieceStore) -> None:
        if store.room <= 0:
            self._store = self._new_store()


def _block_edges(texts: list[str]) -> list[int]:
    """Returns where the blocks start and end. A huge text is a block by itself."""
    if sum(map(len, texts)) + _OVERHEAD * len(texts) <= _BLOCK:
        return sorted({0, len(texts)})
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    huge = np.flatnonzero(lengths > _BLOCK)
    full = np.flatnonzero(np.diff(np.cumsum(lengths + _OVERHEAD) // _BLOCK)) + 1
    return sorted({0, *full, *huge, *huge + 1, len(texts)})
