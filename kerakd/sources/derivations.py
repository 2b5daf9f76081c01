"""Finds where morphs start, from a teacher's view of which word derives from which."""

from collections.abc import Iterator, Sequence

import numpy as np

from kerakd.base.arrays import cosines

_MIN_STEM = 3


def find_cuts(words: Sequence[str], vectors: np.ndarray) -> list[tuple[int, ...]]:
    """Returns, for each word, the indices at which a new morph starts."""
    ranks = {word: rank for rank, word in enumerate(words)}
    links = [
        (child, ranks[parent], cut, affix)
        for child, word in enumerate(words)
        for parent, cut, affix in _splits(word[:64])
        if ranks.get(parent, np.inf) < 10 * child + 20_000
    ]
    cuts: list[tuple[int, ...]] = [()] * len(words)
    if not links:
        return cuts
    children, parents, _, affixes = map(np.array, zip(*links, strict=True))
    names, group, counts = np.unique(affixes, return_inverse=True, return_counts=True)
    parts = np.array_split(np.arange(len(links)), len(links) // 20_000 + 1)
    near = np.concatenate([cosines(vectors[children[p]], vectors[parents[p]]) for p in parts])
    free = np.array([len(a) > 3 and ranks.get(a.strip("-"), np.inf) < 20_000 for a in names])
    quality = 0.04 * np.log(counts) + 0.5 * np.bincount(group, near) / counts + 0.3 * free
    scores = near + quality[group] - 0.08 * np.log(parents + 100)
    best = {links[i][0]: links[i] for i in np.argsort(scores) if scores[i] > 0.3}
    for child in sorted(best, key=lambda child: len(words[child])):
        _, parent, cut, affix = best[child]
        if affix.startswith("-"):
            cuts[child] = (*(at for at in cuts[parent] if at < cut), cut)
        else:
            cuts[child] = (cut, *(cut + at for at in cuts[parent]))
    return cuts


def _splits(word: str) -> Iterator[tuple[str, int, str]]:
    for cut in range(1, len(word)):
        head, tail = word[:cut], word[cut:]
        if len(tail) >= _MIN_STEM:
            yield tail, cut, head + "-"
        if cut >= _MIN_STEM:
            yield head, cut, "-" + tail
            if len(tail) > 1:
                yield head + "e", cut, "-" + tail
            if head[-1] == "i":
                yield head[:-1] + "y", cut, "-" + tail
            if head[-1] == head[-2]:
                yield head[:-1], cut, "-" + tail
