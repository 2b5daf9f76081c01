"""Small NumPy helpers for rows of vectors."""

import collections
import itertools

import numpy as np

_GATHERED = 1024  # Rows to gather at a time: as many as stay in the processor's cache.


def unit(vectors: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Returns float32 rows of length one, in `out` if it is given. A zero row stays zero."""
    vectors = np.asarray(vectors, np.float32)
    norms = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.divide(vectors, np.maximum(norms, 1e-12), out=out)


def cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Returns the cosine of each row of `left` with the same row of `right`."""
    return np.einsum("...i,...i->...", unit(left), unit(right))


def top(scores: np.ndarray, k: int) -> np.ndarray:
    """Returns the indices of the `k` highest scores along the last axis, best first."""
    k = min(k, scores.shape[-1])
    best = np.argpartition(scores, -k)[..., scores.shape[-1] - k :]
    order = np.argsort(-np.take_along_axis(scores, best, -1), kind="stable")
    return np.take_along_axis(best, order, -1)


def sum_spans(table: np.ndarray, rows: np.ndarray, lengths: list[int]) -> np.ndarray:
    """Cuts `rows` into spans of the given lengths, and returns the sum of `table[span]` for each.

    Spans of one length are summed together. Each is added up in an order that depends on its length
    alone, so its bits do not depend on the others. A sparse product is as quick only after
    millions of rows, since SciPy is slow to import.
    """
    sums = np.zeros((len(lengths), table.shape[1]), table.dtype)
    starts = np.fromiter(itertools.accumulate(lengths, initial=0), np.intp)
    alike = collections.defaultdict(list)
    for span, length in enumerate(lengths):
        alike[length].append(span)
    for length, spans in alike.items():
        step = _GATHERED // (length + 1) + 1
        for first in range(0, length, _GATHERED):
            offsets = np.arange(first, min(first + _GATHERED, length))[:, None]
            for at in range(0, len(spans), step):
                some = np.array(spans[at : at + step])
                sums[some] += table.take(rows[starts[some] + offsets], axis=0).sum(axis=0)
    return sums
