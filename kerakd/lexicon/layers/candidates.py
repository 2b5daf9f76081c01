"""Finds the known words that an unknown word may be a typo of, or be built from."""

from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from kerakd.lexicon.layers.frozen import Frozen
from kerakd.lexicon.tables.probes import Kind, hashes, probes
from kerakd.lexicon.tables.typo_index import WAYS
from kerakd.ops.tensors import Tensor, column, floats, gather, pick, same, step

PARTS = {Kind.PREFIX: 2, Kind.SUFFIX: 2, Kind.INNER: 1}
"""How many parts of each kind a word gets."""

_REPEATS = 8 / 3  # About how many probes find each near spelling.
_NEAR_ODDS = np.array([1, 1, 30, 100, 300], np.float32)
"""For each kind of probe, how much commoner a word must be to beat a single edit."""


class Found(NamedTuple):
    """Candidates, best first: `(batch, candidates)` floats. Row 0 fills the places left over."""

    rows: Tensor
    kinds: Tensor = None
    starts: Tensor = None
    ends: Tensor = None


@keras.saving.register_keras_serializable("kerakd")
class CandidateIndex(Frozen):
    """Searches what `tables.typo_index` built."""

    lengths = ("entries",)

    def search(self, ids: Tensor, own: Tensor, size: Tensor, near: int) -> tuple[Found, Found]:
        """Returns near spellings and parts.

        Args:
            ids: `(batch, width)`.
            own: `(batch,)` rows that must not be found: each word's own.
            size: The number of words in the lexicon.
            near: How many near spellings to return.
        """
        table = probes(ids.shape[1])
        if "plain" in self.tables:  # Format 1 hashed accents too.
            ids = gather(self.table("plain"), ids)
        keys, applies = hashes(ids, self.table("sounds"), ops, gather, ops.cast)
        keys = keys * ops.cast(applies, "int32")  # Bucket 0 is empty, and stays in the cache.
        bucket = gather(self.table("entries"), ops.mod(keys, self.length("entries")))
        values = ops.reshape(floats(bucket - column(keys)), (-1, len(table.kinds) * WAYS))
        # A near spelling may come from either sort of entry, a part only from a positive one.
        kinds = np.repeat(table.kinds, WAYS)
        rows = ops.maximum(values, values * -np.float32(kinds < Kind.PREFIX))
        rows = rows * step(floats(size + 1) - rows) * step(ops.abs(rows - column(floats(own))))
        return _near(rows, kinds, near), _parts(rows, ids.shape[1])


def _near(rows: Tensor, kinds: np.ndarray, count: int) -> Found:
    kinds = kinds[kinds < Kind.PREFIX]
    rows, shortlist = rows[:, : len(kinds)], round(_REPEATS * count)
    _, best = ops.top_k(step(rows) / ((rows + 100.0) * _NEAR_ODDS[kinds]), shortlist)
    rows, kinds = pick(rows, best), gather(np.float32(kinds), best)
    earlier = np.tri(shortlist, k=-1, dtype=np.float32)
    repeats = ops.sum(same(column(rows), ops.expand_dims(rows, 1)) * earlier, axis=2)
    rows = rows * ops.relu(1.0 - repeats)
    _, best = ops.top_k(step(rows), count)  # Ties keep their order.
    return Found(pick(rows, best), kinds=pick(kinds, best))


def _parts(rows: Tensor, width: int) -> Found:
    table = probes(width)
    kinds, starts, ends = (np.repeat(f, WAYS) for f in (table.kinds, table.starts, table.ends))
    # The longest first, and the commonest of those. A suffix's length counts from a fixed end,
    # so that its score is the same at every width.
    lengths = np.float32(np.where(kinds == Kind.SUFFIX, 32, ends) - starts)
    scores = step(rows) * (lengths + 1000.0 / (rows + 2000.0))
    chosen = []
    for kind, count in PARTS.items():
        first, last = np.searchsorted(kinds, [kind, kind + 1]).tolist()
        chosen.append(ops.top_k(scores[:, first:last], count)[1] + first)
    best = ops.concatenate(chosen, axis=1)
    spans = {"starts": gather(np.float32(starts), best), "ends": gather(np.float32(ends), best)}
    return Found(pick(rows, best), **spans)
