"""How much each character matters to each layer, by perturbation (after Guan et al. 2019)."""

import random
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from kerakd.base.text import MAX_CHARS, clip

Layers = Callable[[list[str]], Mapping[str, np.ndarray]]

_SUBSTITUTES = 4


def character_importance(
    layers: Layers, words: Sequence[str], rng: random.Random
) -> dict[str, np.ndarray]:
    """Returns, for each layer, how far its output moves when one character is replaced.

        importance[w, i] = mean over substitutes c of |h(w with c at i) - h(w)| / spread

    `spread` is the root mean square distance between the outputs for two of `words`, so that
    layers can be compared: 1 means that the character is worth as much as a whole other word.
    Substitutes are drawn from the characters of `words`.

    Returns:
        An array `(words, MAX_CHARS)` for each layer, zero past the end of each word.
    """
    words = [clip(word) for word in words]
    text = "".join(words) + "ae"  # Two letters, so that every character has a substitute.
    others = {char: text.replace(char, "") for char in set(text)}
    places = [(row, column) for row, word in enumerate(words) for column in range(len(word))]
    changed = [
        words[row][:column] + char + words[row][column + 1 :]
        for row, column in places
        for char in rng.choices(others[words[row][column]], k=_SUBSTITUTES)
    ]
    rows, columns = np.transpose(places)
    importance = {}
    for name, output in layers(words + changed).items():
        output = np.asarray(output, np.float32).reshape(len(words) + len(changed), -1)
        clean, moved = output[: len(words)], output[len(words) :]
        moves = moved.reshape(len(places), _SUBSTITUTES, -1) - clean[rows, None]
        spread = max(np.sqrt(2 * clean.var(0).sum()), 1e-12)
        importance[name] = np.zeros((len(words), MAX_CHARS), np.float32)
        importance[name][rows, columns] = np.linalg.norm(moves, axis=-1).mean(1) / spread
    return importance
