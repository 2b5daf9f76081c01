"""The gate over a word's candidates."""

import keras
import numpy as np
from keras import ops

from kerakd.parts.candidates import NEAR, PARTS, Found, Kind
from kerakd.parts.lexicon import Lexicon
from kerakd.parts.linear import Linear
from kerakd.parts.tensors import Tensor, column, floats, gather, same, step, unit

_HIDDEN = 64
_CONTEXT = 16
_CLASSES = 32  # Letters fall into this many classes, so that the table of pairs stays small.
_PAIR_DIM = 24
_LONGER_BY = 3  # How much longer than a word its near spellings may be.
_ABSENT = -1e4


@keras.saving.register_keras_serializable("kerakd")
class LexiconGate(keras.layers.Layer):
    """Builds a word's vector from the known words that it resembles or contains.

        shares = softmax(score(near spellings), score(parts), score(none))
        vector = sum_k shares_k v_k + (shares_none + sum_parts shares_k affix_k) * guess

    `guess` is the convolutions' own vector, which carries what an affix adds to a part. A near
    spelling is scored on the pairs of letters that only it or only the word has, and on the gate's
    states there. A part is scored on the states at its two ends. Both are scored on their rank and
    on their cosines with the guess and with the mean part.

    Args:
        alphabet_size: The number of character ids.
        state_dim: The width of `CharGate`'s states.
        feature_dim: The width of the features that the guess was made from.
    """

    def __init__(self, alphabet_size: int, state_dim: int, feature_dim: int, **kwargs: object):
        super().__init__(**kwargs)
        self._classes = np.float32([0, *(1 + np.arange(1, alphabet_size) % (_CLASSES - 1))])
        small = keras.initializers.RandomNormal(stddev=0.1)
        self.letters = self.add_weight((_CLASSES, 1, _PAIR_DIM), small, name="letters")
        self.pairs = self.add_weight((_CLASSES, _CLASSES, _PAIR_DIM), small, name="pairs")
        self.context = Linear(3 * _CONTEXT, use_bias=False, name="context")
        self.score_near = _scorer(_PAIR_DIM + _CONTEXT + Kind.PREFIX + 9, 1, "score_near")
        self.score_part = _scorer(2 * _CONTEXT + 7, 2, "score_part")
        self.score_none = Linear(1, name="score_none")
        self.context.build((None, None, state_dim))
        self.score_none.build((None, feature_dim))
        self.built = True

    def mix(
        self,
        lexicon: Lexicon,
        ids: Tensor,
        is_code: Tensor,
        states: Tensor,
        features: Tensor,
        guess: Tensor,
    ) -> dict[str, Tensor]:
        """Composes words as though the lexicon did not hold them.

        Args:
            lexicon: The known words.
            ids: `(batch, width)`.
            is_code: `(batch, 1)`: 1 for a word that gets no near spellings.
            states: `(batch, width + 2, state_dim)`, over the word and its two marks.
            features: `(batch, feature_dim)`.
            guess: `(batch, dim)`.

        Returns:
            `vector`, the pooling `weight`, and the candidates' `rows` and `shares`, which start
            with `NEAR` near spellings. `logits` has one more column, the last, for none.
        """
        own = lexicon.spellings.find(ids)
        near, parts = lexicon.index.search(ids, own, len(lexicon.spellings))
        length = column(ops.sum(step(floats(ids)), axis=1, keepdims=True))
        spelt, near_length = lexicon.spellings.spell(
            ops.cast(near.rows, "int32"), ids.shape[1] + _LONGER_BY
        )
        plausible = ops.squeeze(step(length + (_LONGER_BY + 1) - near_length), -1) * (1.0 - is_code)
        found = ops.concatenate([near.rows * plausible, parts.rows], axis=1)
        rows, exists = ops.cast(found, "int32"), step(found)

        vectors = lexicon.store.vectors(rows)
        mean_part = ops.sum(vectors[:, NEAR:], axis=1)
        # Known vectors are about sqrt(dim) long, so these are close to cosines.
        references = unit(ops.stack([guess, mean_part], axis=1)) * (2 / guess.shape[-1] ** 0.5)
        agreement = vectors @ ops.transpose(references, (0, 2, 1))
        rarity = ops.log(column(found) + 10.0) * 0.5 - 4.0
        shared = ops.concatenate([agreement, rarity, column(exists) * (length * 0.25 - 2.0)], -1)

        at_slip, at_start, at_end = ops.split(self.context(states), 3, axis=-1)
        slips = self._slips(ids, spelt, near, at_slip)
        near_logits = self.score_near(
            ops.concatenate([shared[:, :NEAR], near_length - length, *slips], -1)
        )
        spans = _spans(parts, length, at_start, at_end)
        part_logits, affixes = ops.split(
            self.score_part(ops.concatenate([shared[:, NEAR:], *spans], -1)), 2, axis=-1
        )
        logits = ops.squeeze(ops.concatenate([near_logits, part_logits], axis=1), -1)
        logits = ops.concatenate([logits + _ABSENT * (1.0 - exists), self.score_none(features)], 1)
        shares, none = ops.split(ops.softmax(logits), [NEAR + sum(PARTS.values())], axis=1)

        affix = ops.sum(column(shares[:, NEAR:]) * ops.sigmoid(affixes), axis=1)
        # A typo weighs what its word does, and anything else weighs as a rare word.
        discounts = 1.0 - lexicon.store.pooling_weights(rows[:, :NEAR])
        return {
            "vector": ops.squeeze(ops.expand_dims(shares, 1) @ vectors, 1) + (none + affix) * guess,
            "weight": 1.0 - ops.sum(shares[:, :NEAR] * discounts, axis=1),
            "rows": rows,
            "shares": shares,
            "logits": logits,
        }

    def _slips(self, ids: Tensor, spelt: Tensor, near: Found, context: Tensor) -> list[Tensor]:
        """Describes how each near spelling differs from the word."""
        width = ids.shape[1]
        word = ops.expand_dims(ops.pad(ids, [(0, 0), (0, _LONGER_BY)]), 1)
        classes = gather(self._classes, ops.concatenate([word, ops.cast(spelt, "int32")], axis=1))
        before, after = (ops.pad(classes, [(0, 0), (0, 0), side]) for side in [(1, 0), (0, 1)])
        pairs = before * _CLASSES + after

        # The pairs that both have cancel, and leave an embedding of the edit itself.
        table = ops.reshape(self.pairs + self.letters, (-1, _PAIR_DIM))
        bags = ops.sum(gather(table, ops.cast(pairs, "int32")), axis=2)
        edit = bags[:, 1:] - bags[:, :1]

        ours, theirs = pairs[:, :1, : width + 1], pairs[:, 1:]
        gaps = ops.abs(column(ours) - ops.expand_dims(theirs, 2))
        only_ours = ops.minimum(ops.min(gaps, axis=3), step(ours))
        only_theirs = ops.minimum(ops.min(gaps, axis=2), step(theirs))
        counts = [ops.sum(only, axis=2, keepdims=True) - 2.0 for only in (only_ours, only_theirs)]
        return [
            edit,
            ops.sum(edit * edit, axis=2, keepdims=True) * 0.25,
            only_ours @ context[:, :-1],
            only_ours[:, :, :1],
            same(column(near.kinds), np.arange(Kind.PREFIX, dtype=np.float32)),
            *counts,
        ]


def _spans(parts: Found, length: Tensor, at_start: Tensor, at_end: Tensor) -> list[Tensor]:
    """Describes where each part lies in the word."""
    starts, ends = column(parts.starts), ops.minimum(column(parts.ends), length)
    characters = np.arange(at_start.shape[1], dtype=np.float32) - 1  # The start mark is first.
    return [
        same(starts, characters) @ at_start,
        same(ends, characters) @ at_end,
        starts * 0.25,
        (length - ends) * 0.25,
        (ends - starts) / ops.maximum(length, 1.0),
    ]


def _scorer(inputs: int, outputs: int, name: str) -> keras.Model:
    hidden = [Linear(_HIDDEN, "relu"), Linear(_HIDDEN // 2, "relu")]
    return keras.Sequential([keras.Input((None, inputs)), *hidden, Linear(outputs)], name=name)
