"""Gives a text the weighted mean of its words' vectors."""

import functools

import numpy as np

from kerakd.base import text
from kerakd.base.arrays import unit
from kerakd.base.metadata import Metadata
from kerakd.runtime import pieces
from kerakd.runtime.memo import Memo
from kerakd.runtime.router import Router

_END = " \0 "  # Follows each text. No normalised text holds NUL.
_BLOCK = 2**20  # Characters after which a block of whole texts ends, to bound the memory used.
_GATHERED = 1024  # Rows to gather at a time: as many as stay in the processor's cache.


class Pooler:
    """Embeds texts, and keeps the weighted vectors of up to `capacity` words."""

    def __init__(
        self, router: Router, normalise: text.Normaliser, metadata: Metadata, capacity: int
    ):
        self._normalise = normalise
        self._dim, self._unit_length = metadata.dim, metadata.unit_length
        # NUL is trimmed too, which leaves `_END` an empty word, whose row is zeros.
        self._split = text.Splitter(metadata.separators, metadata.apostrophes + "\0")
        # One more column adds up the weights themselves, if the sums are to be divided by them.
        width = self._dim + (not self._unit_length)
        self._memo = Memo(
            functools.partial(_weigh, router, self._split, self._dim), width, capacity
        )

    def embed(self, texts: list[str]) -> np.ndarray:
        """Returns a row for each text."""
        out = np.empty((len(texts), self._dim), np.float32)
        memo = self._memo if sum(map(len, texts)) <= _BLOCK else self._memo.roomy()
        start = size = 0
        for end, length in enumerate(map(len, texts), 1):
            size += length + len(_END)
            if size > _BLOCK or end == len(texts):
                self._fill(memo, self._normalise.each(texts[start:end]), out[start:end])
                start, size = end, 0
        return out

    def _fill(self, memo: Memo[bytes], texts: list[str], out: np.ndarray) -> None:
        found, places = pieces.split(self._split.space([*texts, ""], _END))
        table, rows = memo.recall(found)
        rows = rows.take(places)
        if self._unit_length:
            unit(_sum_spans(table, rows, out), out)
        else:
            sums = _sum_spans(table, rows, np.empty((len(out), self._dim + 1), np.float32))
            np.divide(sums[:, :-1], np.maximum(sums[:, -1:], 1e-12), out)


def _weigh(
    router: Router, split: text.Splitter, dim: int, found: list[bytes], rows: np.ndarray
) -> None:
    weights = np.empty(len(rows), np.float32)
    router.fill(split.trim(found), {"vector": rows[:, :dim], "weight": weights})
    rows[:, dim:] = 1
    rows *= weights[:, None]


def _sum_spans(table: np.ndarray, rows: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Writes the sum of `table[span]` for each span of `rows`. Each ends with a row of zeros.

    Spans of like lengths are summed together, the shorter ones padded with their last row. The
    order of the additions is fixed, so a sum's bits do not depend on the other spans. A sparse
    product is quicker only after millions of rows, since SciPy is slow to import.
    """
    if len(out) == 1:
        out[0] = _sum_rows(table, rows)
        return out
    ends = np.flatnonzero(rows == rows[-1])  # The memo gives every `_END` the same row.
    lengths = ends - np.concatenate([[-1], ends[:-1]])
    order = np.argsort(-lengths)
    starts, ends, lengths = (ends + 1 - lengths)[order], ends[order], lengths[order]
    done = 0
    while done < len(order):
        longest = int(lengths[done])
        some = slice(done, done + _GATHERED // longest + 1)
        places = np.minimum(np.arange(longest)[:, None] + starts[some], ends[some])
        out[order[some]] = _sum_rows(table, rows[places])
        done = some.stop
    return out


def _sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Returns `table[rows].sum(axis=0)`, in bounded memory."""
    total = np.add.reduce(table.take(rows[:_GATHERED], 0))
    for first in range(_GATHERED, len(rows), _GATHERED):
        total += np.add.reduce(table.take(rows[first : first + _GATHERED], 0))
    return total
