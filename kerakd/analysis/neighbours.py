"""Nearest words, for TensorBoard, the report and the misspelling scores alike."""

import string
from collections.abc import Mapping, Sequence

import numpy as np

from kerakd.base.arrays import top, unit

POOL_SIZE = 20_000
"""Nearest words are looked for among this many of the commonest."""

_SCORES_AT_ONCE = 1 << 23
_ENTITIES = {ord(char): f"&#{ord(char)};" for char in string.punctuation}


def nearest(vectors: np.ndarray, pool_vectors: np.ndarray, k: int = 1) -> np.ndarray:
    """Returns the `k` rows of the pool with the highest cosine to each vector, best first."""
    pool = unit(pool_vectors)
    parts = np.array_split(unit(vectors), 1 + len(vectors) * len(pool) // _SCORES_AT_ONCE)
    if k == 1:  # Far quicker, and a tie goes to the commoner word.
        return np.concatenate([(part @ pool.T).argmax(1) for part in parts])[:, None]
    return np.concatenate([top(part @ pool.T, k) for part in parts])


def neighbours(
    words: Sequence[str],
    vectors: np.ndarray,
    pool: Sequence[str],
    pool_vectors: np.ndarray,
    k: int = 7,
) -> list[list[str]]:
    """Returns the `k` words of `pool` nearest each word, itself aside. A zero vector has none."""
    found = nearest(vectors, pool_vectors, k + 1)
    return [
        [pool[row] for row in rows if pool[row] != word][:k] if vector.any() else []
        for word, vector, rows in zip(words, vectors, found, strict=True)
    ]


def markdown_table(words: Sequence[str], columns: Mapping[str, Sequence[Sequence[str]]]) -> str:
    """Returns a row for each word, with its neighbours under each title of `columns`.

    Example:
        markdown_table(["cat"], {"Teacher": [["dog", "cats"]], "Student": [["cats", "cap"]]})
    """
    rows = [["Word", *map(_escape, columns)], ["---"] * (1 + len(columns))]
    for word, *found in zip(words, *columns.values(), strict=True):
        rows.append([_escape(word), *(", ".join(map(_escape, near)) for near in found)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def visible(text: str) -> str:
    """Returns `text` with a replacement mark for each control or other unprintable character."""
    return "".join(char if char.isprintable() else "\ufffd" for char in text)


def _escape(word: str) -> str:
    # Markdown dialects differ on what a backslash escapes, but all of them keep entities as text.
    return visible(word).translate(_ENTITIES)
