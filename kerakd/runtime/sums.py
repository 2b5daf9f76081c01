"""Adds up rows of a table, so that a sum has the same bits whatever others are made with it."""

import functools
import itertools

import numpy as np

GATHERED = 512
"""Rows to gather at a time: as many as stay in the processor's cache."""

_ROW = np.ones(GATHERED, np.float32)
ONES = [_ROW[:count] for count in range(GATHERED + 1)]
"""A vector of each length. BLAS multiplies by it sooner than NumPy sums."""


def sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Returns `table[rows].sum(axis=0)`, in bounded memory."""
    if len(rows) <= GATHERED:
        return ONES[len(rows)].dot(table.take(rows, 0))
    parts = np.split(rows, range(GATHERED, len(rows), GATHERED))
    return functools.reduce(np.add, (sum_rows(table, part) for part in parts))


def sum_spans(table: np.ndarray, rows: np.ndarray, counts: np.ndarray, out: np.ndarray) -> None:
    """Writes `sum_rows` of each span of `rows`, given how long they are.

    Spans of one length are summed together. A sparse product is quicker only after millions of
    rows, since SciPy is slow to import.
    """
    starts, order = np.cumsum(counts) - counts, np.argsort(counts)
    edges = np.flatnonzero(np.diff(counts[order], prepend=-1, append=-1)).tolist()
    for first, last in itertools.pairwise(edges):
        spans = order[first:last]
        count = int(counts[spans[0]])
        gathered = rows.take(starts[spans, None] + np.arange(count))  # (spans, count)
        if count > GATHERED:
            out[spans] = [sum_rows(table, span) for span in gathered]
        elif count == 1:  # NumPy does not give this product to BLAS.
            out[spans] = table.take(gathered[:, 0], 0)
        else:
            step = GATHERED // (count + 1) + 1
            for at in range(0, len(spans), step):
                out[spans[at : at + step]] = ONES[count] @ table.take(gathered[at : at + step], 0)
