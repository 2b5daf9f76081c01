"""Arrays that grow, so that adding to a large one costs no more than adding to a small one."""

import collections
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Column:
    """An array with spare room at its end."""

    def __init__(self, dtype: DTypeLike, *shape: int):
        self._room, self._used = np.empty((0, *shape), dtype), 0

    @property
    def values(self) -> np.ndarray:
        """A view of the rows in use."""
        return self._room[: self._used]

    def extend(self, values: ArrayLike) -> None:
        """Appends rows."""
        values = np.asarray(values)
        old, end = self.values, self._used + len(values)
        if end > len(self._room):
            self._room = np.empty((max(end, 2 * len(old)), *old.shape[1:]), old.dtype)
            self._room[: len(old)] = old
        self._room[len(old) : end] = values
        self._used = end


class Lists:
    """A rising list of numbers for each key. They are kept as bytes, which join quickly."""

    def __init__(self) -> None:
        self._lists: dict[int, bytearray] = collections.defaultdict(bytearray)

    def extend(self, keys: np.ndarray, numbers: np.ndarray) -> None:
        """Appends each number to its key's list."""
        pairs = np.sort(keys.astype(np.int64) << 32 | numbers)
        keys, packed = pairs >> 32, pairs.astype(np.int32).data
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        cuts, lists = [*starts.tolist(), len(keys)], self._lists
        for key, start, end in zip(keys[starts].tolist(), cuts, cuts[1:], strict=False):
            lists[key] += packed[start:end]

    def discard(self, key: int, start: int, end: int) -> None:
        """Takes the numbers from `start` up to `end` out of a key's list."""
        bounds = np.array([start, end], np.int32)
        first, last = np.frombuffer(self._lists[key], np.int32).searchsorted(bounds)
        del self._lists[key][4 * first : 4 * last]

    def get(self, keys: Iterable[int]) -> np.ndarray:
        """Returns the keys' lists, one after another."""
        return np.frombuffer(b"".join(filter(None, map(self._lists.get, keys))), np.int32)

    def size(self, key: int) -> int:
        """Returns the length of a key's list."""
        return len(self._lists.get(key, b"")) // 4
