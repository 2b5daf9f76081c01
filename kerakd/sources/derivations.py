"""Finds where morphs start, from a teacher's view of which word derives from which.

`eventful` lies near `event`, and `carpet` far from `car`. So, with no labels:

1. Link each word to every listed word that is left when an affix comes off.
2. Give each link odds, from the cosine of the two words and the reliability of its rule: the share
   of all words that begin or end that way which the rule explains. Odds and reliability depend on
   each other, so they are estimated in turn.
3. Follow each word's best link down to a root. The joints on the way are its cuts.

Nothing here is particular to a language: affixes and spelling changes come from the list.
"""

import enum
import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from kerakd.base.arrays import cosines

Cuts = tuple[int, ...]

_MIN_STEM = 3
_MAX_WORD = 64  # Anything longer is no word, and would cost the square of its length.
_COMMON = 20_000  # Only words this common count as the other half of a compound.
_SAMPLE = 50_000  # Spelling changes are learnt from this many words.
_ROUNDS = 5
_JOINER = re.compile(r"([-‐_/ ]+)")


class _Kind(enum.IntEnum):
    PREFIX = 0  # un-even
    SUFFIX = 1  # walk-ed
    DOUBLED = 2  # runn-ing
    CHANGED = 3  # mak-ing, citi-es: the parent's last letter is gone.


_LINK = np.dtype(
    [
        ("child", np.int32),  # The rank of the word.
        ("parent", np.int32),  # The rank of the word that it may derive from.
        ("partner", np.int32),  # The affix's own rank if it is a common word, or else -1.
        ("stem", np.int8),  # How many of the child's letters come from the parent,
        ("affix", np.int8),  # and how many from the affix.
        ("kind", np.int8),
        ("rule", np.int32),  # Shared by links of the same kind, affix and dropped letter.
    ]
)


def find_cuts(words: Sequence[str], vectors: np.ndarray) -> list[Cuts]:
    """Returns, for each word, the indices at which a new morph starts, in rising order.

    A changed or doubled letter stays with its stem (`citi-es`, `runn-ing`), and a hyphen is a morph
    of its own. An affix needs several examples, so a very short list gives few cuts or none.

    Args:
        words: Folded words, commonest first.
        vectors: The teacher's centred unit vectors, `(len(words), any width)`.
    """
    ranks = {word: rank for rank, word in reversed(list(enumerate(words)))}
    links, chances = _find_links(words, ranks, _learn_changes(words, vectors))
    chosen = _choose(links, chances, _evidence(links, vectors), len(words))
    cuts = _follow(words, chosen)
    for rank, word in enumerate(words):
        if len(parts := _JOINER.split(word)) > 1:
            cuts[rank] = _join((part, cuts[ranks[part]] if part in ranks else ()) for part in parts)
    return cuts


def _learn_changes(words: Sequence[str], vectors: np.ndarray) -> dict[str, list[str]]:
    """Returns the last letters that each ending is seen to replace, such as `{"ies": ["y"]}`."""
    parents = defaultdict(list)
    for rank, word in enumerate(words[:_SAMPLE]):
        parents[word[:-1]].append(rank)
    seen = Counter(
        (word[cut:], words[parent][-1])
        for child, word in enumerate(words[:_SAMPLE])
        for cut in range(_MIN_STEM + 1, min(len(word), _MAX_WORD))
        for parent in parents.get(word[:cut], [])[:40]  # More than an alphabet: codes, not words.
        if words[parent][-1] != word[cut] and vectors[child] @ vectors[parent] > 0.5
    )
    changes = defaultdict(list)
    for (ending, letter), count in seen.items():
        if count >= 5:
            changes[ending].append(letter)
    return changes


def _splits(word: str) -> Iterator[tuple[_Kind, str, str]]:
    """Yields every way to take an affix off a word, as (kind, affix, stem)."""
    if len(word) > _MAX_WORD or _JOINER.search(word):
        return
    for cut in range(1, len(word)):
        head, tail = word[:cut], word[cut:]
        if len(tail) >= _MIN_STEM:
            yield _Kind.PREFIX, head, tail
        if cut >= _MIN_STEM:
            yield _Kind.SUFFIX, tail, head
        if cut > _MIN_STEM and head[-1] == head[-2]:
            yield _Kind.DOUBLED, tail, head[:-1]


def _find_links(
    words: Sequence[str], ranks: Mapping[str, int], changes: Mapping[str, list[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """Returns every possible link, and for each rule the number of words that it could explain."""
    rules: dict[tuple[_Kind, str, str], int] = {}

    def links_of(child: int, word: str) -> Iterator[tuple[int, ...]]:
        for kind, affix, stem in _splits(word):
            size = len(word) - len(affix)
            if stem in ranks:
                partner = ranks.get(affix, _COMMON)
                if partner >= _COMMON or len(affix) < _MIN_STEM or kind is _Kind.DOUBLED:
                    partner = -1
                rule = rules.setdefault((kind, affix, ""), len(rules))
                yield child, ranks[stem], partner, size, len(affix), kind, rule
            for letter in changes.get(affix, ()) if kind is _Kind.SUFFIX else ():
                # Of two words of one length the commoner is the parent, so no chain is a loop.
                parent = ranks.get(stem + letter)
                if parent is not None and (len(affix) > 1 or parent < child):
                    rule = rules.setdefault((kind, affix, letter), len(rules))
                    yield child, parent, -1, size, len(affix), _Kind.CHANGED, rule

    links = np.fromiter(
        itertools.chain.from_iterable(map(links_of, itertools.count(), words)), _LINK
    )
    used = {rule[:2] for rule in rules}
    chances = Counter(
        key for word in words for split in _splits(word) if (key := split[:2]) in used
    )
    return links, np.array([chances[rule[:2]] for rule in rules], float)


def _evidence(links: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Returns each link's log odds, before its rule's reliability is counted."""
    batches = np.array_split(links, len(links) // 4096 + 1)
    near = np.concatenate([cosines(vectors[b["child"]], vectors[b["parent"]]) for b in batches])
    child, parent = (np.log(links[name] + 100) for name in ("child", "parent"))
    return (
        3.0 * near
        # Among many rare words, almost any short string is one by accident.
        + 3.0 * np.log(np.minimum(links["stem"], 8))
        - 0.4 * parent
        + 1.0 * (links["kind"] == _Kind.CHANGED)  # Its parent is a letter longer than its stem.
        - 1.5 * np.maximum(parent - child - 1, 0)  # A far rarer parent is a fragment: `respon`.
        - 0.4
    )


def _choose(links: np.ndarray, chances: np.ndarray, evidence: np.ndarray, count: int) -> np.ndarray:
    """Returns the best link of each word that is more likely derived than not."""
    child, rule = links["child"], links["rule"]
    # Any common word may join a compound, unseen so far. Any other affix has to earn its trust.
    prior = np.select([links["partner"] < 0, links["affix"] == _MIN_STEM], [0.006, 0.18], 0.9)
    belief = np.full(len(links), 0.25)
    for _ in range(_ROUNDS):
        others = np.bincount(rule, belief)[rule] - belief  # No link vouches for itself.
        odds = np.exp(evidence) * (others + prior) / (chances[rule] + 3)
        total = np.bincount(child, odds, count)[child]
        belief = odds / (1 + total)
    order = np.lexsort((-odds, child))
    order = order[total[order] > 1]
    return links[order[np.unique(child[order], return_index=True)[1]]]


def _follow(words: Sequence[str], chosen: np.ndarray) -> list[Cuts]:
    """Returns the cuts along each word's chain of links."""
    links = {link[0]: link[1:] for link in chosen.tolist()}
    uses = _suffix_uses(words, chosen)
    changed = chosen["parent"][chosen["kind"] == _Kind.CHANGED].tolist()
    dropped = Counter(words[parent][-1] for parent in changed if parent not in links)
    weak_letter = max(dropped, key=dropped.__getitem__, default="")

    @functools.cache
    def cuts(rank: int) -> Cuts:
        if rank not in links:
            return ()
        word, (parent, partner, cut, affix, kind, _) = words[rank], links[rank]
        inner = cuts(partner) if partner >= 0 else ()
        if kind == _Kind.PREFIX:
            return _join([(word[:affix], inner), (word[affix:], cuts(parent))])
        # Where two morphs could each claim a letter, a far better attested suffix takes it:
        # `citi-es` over `cit-ies`, and `bak-ed` over `bake-d`.
        places = [cut]
        if kind == _Kind.CHANGED and affix == 1 and cut - 1 in cuts(parent):
            places = [cut - 1]  # Siblings share a stem: `box-es` beside `box-ed`.
        elif kind == _Kind.CHANGED:
            places += [cut + 1, cut - 1]
        elif word[cut - 1] == weak_letter and partner < 0:
            places += [cut - 1]
        cut = max(places, key=lambda place: uses[word[place:]] * (3 if place == cut else 1))
        stem_cuts = tuple(place for place in cuts(parent) if place < cut)
        return _join([(word[:cut], stem_cuts), (word[cut:], inner if affix > _MIN_STEM else ())])

    return [cuts(rank) for rank in range(len(words))]  # Commonest first, so recursion is shallow.


def _suffix_uses(words: Sequence[str], chosen: np.ndarray) -> Counter[str]:
    """Counts each suffix, less its uses on parents with the likeliest last letter.

    That leaves little of `-d` or `-ies`, which only ever follow parents in `e` or `y`.
    """
    before: dict[str, Counter[str]] = defaultdict(Counter)
    suffixed = chosen[np.isin(chosen["kind"], (_Kind.SUFFIX, _Kind.CHANGED))]
    for child, parent, cut in suffixed[["child", "parent", "stem"]].tolist():
        before[words[child][cut:]][words[parent][-1]] += 1
    return Counter({suffix: n.total() - max(n.values()) for suffix, n in before.items()})


def _join(parts: Iterable[tuple[str, Cuts]]) -> Cuts:
    """Returns the cuts of a word that is made of these parts, each with its own cuts."""
    cuts: list[int] = []
    start = 0
    for part, inner in parts:
        if part:
            cuts += [start, *(start + place for place in inner)]
            start += len(part)
    return tuple(cuts[1:])
