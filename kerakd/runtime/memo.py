"""Keeps the vectors of recent words, so that each is computed once."""

import collections
import itertools
import threading
from collections.abc import Callable, Sized
from typing import Generic, TypeVar

import numpy as np

Key = TypeVar("Key", bound=Sized)

_KEY_LENGTH = 64  # The mean that is allowed for, so that huge words cannot pile up.
_FIRST_SIZE = 2**15  # Rows. They take no memory until they are written, and growing copies them.
_ROOMY = 2**18


class Memo(Generic[Key]):
    """A table with a row for each key that was asked for. When it is full, it starts afresh.

    Args:
        fill: Given new keys and their rows of the table, writes the rows.
        width: The length of a row.
        capacity: The most rows to keep between calls.
    """

    def __init__(self, fill: Callable[[list[Key], np.ndarray], None], width: int, capacity: int):
        self._fill, self._width, self._capacity = fill, width, capacity
        self._busy = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._rows: dict[Key, int] = collections.defaultdict(itertools.count().__next__)
        self._table = np.empty((0, self._width), np.float32)
        self._length = 0

    def roomy(self) -> "Memo[Key]":
        """Returns an empty memo with room for a corpus's words, for one long call to use."""
        return Memo(self._fill, self._width, max(self._capacity, _ROOMY))

    def recall(self, keys: list[Key]) -> tuple[np.ndarray, np.ndarray]:
        """Returns a table and each key's row in it. No later call changes those rows."""
        if not self._busy.acquire(blocking=False):
            # Waiting for the other thread would let only one of them compute at a time.
            return Memo(self._fill, self._width, 0).recall(keys)
        keep = False  # A call that is interrupted may leave keys whose rows were never written.
        try:
            found = self._recall(keys)
            keep = max(len(self._rows), self._length / _KEY_LENGTH) <= self._capacity
            return found
        finally:
            if not keep:
                self._forget()
            self._busy.release()

    def _recall(self, keys: list[Key]) -> tuple[np.ndarray, np.ndarray]:
        before = len(self._rows)
        rows = np.fromiter(map(self._rows.__getitem__, keys), np.int32, len(keys))
        after = len(self._rows)
        if before and after > self._capacity:
            self._forget()
            return self._recall(keys)
        if after > len(self._table):
            size = max(after, min(max(2 * after, _FIRST_SIZE), self._capacity))
            old, self._table = self._table, np.empty((size, self._width), np.float32)
            self._table[:before] = old[:before]
        if after > before:
            new = list(itertools.islice(reversed(self._rows), after - before))[::-1]
            self._length += sum(map(len, new))
            self._fill(new, self._table[before:after])
        return self._table, rows
