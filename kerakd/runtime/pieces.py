"""Splits many texts at white space without making a Python object for each repeat of a word."""

from collections.abc import Callable

import numpy as np

_SHORT = 16_384  # Bytes below which `bytes.split` is quicker.
_STEP = 16_384  # Pieces to handle at a time: as many as stay in the processor's cache.
_COMPARED = 16  # Bytes of each piece that are read, as two integers.
_PADDING = (0xFF * ~np.tri(_COMPARED + 1, _COMPARED, -1, bool)).astype(np.uint8).view(np.uint64)
"""For each length, sets the bytes after a piece's end to 0xff, which UTF-8 never holds."""
_MIX, _SLOT_BITS = 0x9E3779B97F4A7C15, 17
_END = "\v"  # White space that ends each text, and that few hold.


class PieceIndex:
    """A hash table from pieces to their rows, which NumPy searches. It serves one call at a time.

    A slot holds one piece. Those that are long or that collide are asked for again, so a collision
    costs only time.
    """

    def __init__(self) -> None:
        self._keys = np.empty((0, 2), np.uint64)
        self._rows = np.empty(0, np.int32)  # While a call lasts, `~n` is its nth new piece.

    def rows(
        self, texts: list[str], find: Callable[[list[bytes]], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the rows of all the texts' pieces, and how many each text has.

        Args:
            texts: Their pieces are what `bytes.split` gives of their UTF-8.
            find: Returns the rows of pieces that the table does not hold.
        """
        data = _join(texts)
        if len(data) < _SHORT:
            counts = [len(text.split()) for text in data.split(_END.encode())[:-1]]
            return find(data.split()), np.array(counts)
        if not len(self._rows):
            self._keys = _PADDING[:1].repeat(2**_SLOT_BITS, 0)  # No piece is empty.
            self._rows = np.zeros(2**_SLOT_BITS, np.int32)
        codes = np.frombuffer(data, np.uint8)
        blank = (codes == ord(" ")) | (codes - ord("\t") <= ord("\r") - ord("\t"))  # Wraps below.
        starts, ends = np.diff(blank, prepend=True).nonzero()[0].reshape(-1, 2).T
        counts = np.diff(starts.searchsorted(np.flatnonzero(codes == ord(_END))), prepend=0)
        rows, new = np.empty(len(starts), np.int32), list[bytes]()
        for at in range(0, len(starts), _STEP):
            some = slice(at, at + _STEP)
            rows[some] = self._search(data, starts[some], ends[some], new)
        found = find(new)
        for numbers in rows, self._rows:
            waiting = np.flatnonzero(numbers < 0)
            numbers[waiting] = found.take(~numbers.take(waiting))
        return rows, counts

    def _search(
        self, data: bytes, starts: np.ndarray, ends: np.ndarray, new: list[bytes]
    ) -> np.ndarray:
        """Returns the rows of some pieces, and appends to `new` those that have none yet."""
        windows = np.ndarray(len(data) - _COMPARED + 1, f"V{_COMPARED}", data, strides=(1,))
        keys = windows[starts].view(np.uint64).reshape(-1, 2)  # (pieces, 2)
        keys |= _PADDING.take(ends - starts, 0, mode="clip")
        slots = ((keys[:, 0] * _MIX + keys[:, 1]) * _MIX >> (64 - _SLOT_BITS)).view(np.int64)
        rows, absent = self._rows.take(slots), _differ(self._keys.take(slots, 0), keys).nonzero()[0]
        keys, slots, starts, ends = (x.take(absent, 0) for x in (keys, slots, starts, ends))

        # Each short piece claims its slot, and then compares itself with the one that won it.
        own, short = np.arange(len(absent)), np.flatnonzero(ends - starts < _COMPARED)
        self._rows[slots[short]] = short
        winners = self._rows[slots[short]]
        first = own.copy()
        first[short] = np.where(_differ(keys.take(winners, 0), keys.take(short, 0)), short, winners)
        kept, won = first == own, short[winners == short]
        numbers = ~(len(new) + np.cumsum(kept) - 1)
        self._keys[slots[won]], self._rows[slots[won]] = keys[won], numbers[won]
        spans = zip(starts[kept].tolist(), ends[kept].tolist(), strict=True)
        new += [data[start:end] for start, end in spans]
        rows[absent] = numbers[first]
        return rows


def _join(texts: list[str]) -> bytes:
    joined = _END.join([*texts, " " * _COMPARED])
    if joined.count(_END) > len(texts):
        return _join([text.replace(_END, " ") for text in texts])
    return joined.encode("utf-8", "surrogatepass")


def _differ(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (keys != others).view(np.uint16)[:, 0] > 0  # `any` is slow along a short axis.
