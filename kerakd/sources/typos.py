"""Simulated misspellings, in whatever letters a word list uses."""

import collections
import itertools
import random
from collections.abc import Sequence

from kerakd.base import sounds

_SAMPLE = 20_000
_FIRST_LETTER_ODDS = 0.3  # People mostly get the first letter right.
_SPELLINGS = ("f ph", "c s t", "sh ch t", "g j", "m n", "l r", "b p v", "d t", "x cs ks", "v w f")
"""Ways to write one sound, or sounds that learners confuse, beyond `sounds.LIKE_SOUNDS`."""


class Typist:
    """Makes slips of the finger and of the ear.

    Args:
        words: The list whose letters, and their frequencies, the slips are drawn from.
    """

    def __init__(self, words: Sequence[str]):
        letters = [char for char in "".join(words[:_SAMPLE]) if char.isalpha()] or ["x"]
        self._letters = letters
        self._vowels = [char for char in letters if not sounds.sound(char)] or letters
        self._is_vowel = set(self._vowels)
        known = set(letters)
        self._neighbours = _key_neighbours(known)
        self._alike = _alike(known)
        shares = {
            self._drop: 17,
            self._drop_vowel: 9,
            self._undouble: 11,
            self._double: 9,
            self._change_vowel: 22,
            self._add_vowel: 9,
            self._swap: 10,
            self._mishear: 10,
            self._miss_key: 5,
            self._hit_two_keys: 3,
            self._change: 3,
            self._add: 5,
        }
        self._slips = [slip for slip, share in shares.items() for _ in range(share)]

    def misspell(self, word: str, rng: random.Random, edits: int = 1) -> str:
        """Returns `word` after `edits` slips, which may happen to undo each other."""
        for _ in range(edits if word else 0):
            typed = word
            while typed in (word, ""):
                at = int(rng.random() * len(word))
                if at or rng.random() < _FIRST_LETTER_ODDS:
                    typed = word[:at] + rng.choice(self._slips)(word[at:], rng)
            word = typed
        return word

    # Each slip rewrites the start of `rest`, or returns it as it is where it does not apply.

    def _drop(self, rest: str, rng: random.Random) -> str:
        return rest[1:]

    def _drop_vowel(self, rest: str, rng: random.Random) -> str:
        at = self._next_vowel(rest)
        return rest[:at] + rest[at + 1 :]

    def _undouble(self, rest: str, rng: random.Random) -> str:
        at = next((i for i in range(1, len(rest)) if rest[i] == rest[i - 1]), len(rest))
        return rest[:at] + rest[at + 1 :]

    def _double(self, rest: str, rng: random.Random) -> str:
        return rest if rest[0] in self._is_vowel and rng.random() < 0.7 else rest[0] + rest

    def _change_vowel(self, rest: str, rng: random.Random) -> str:
        at = self._next_vowel(rest)
        return rest[:at] + rng.choice(self._vowels) + rest[at + 1 :] if at < len(rest) else rest

    def _add_vowel(self, rest: str, rng: random.Random) -> str:
        return rest[0] + rng.choice(self._vowels) + rest[1:]

    def _swap(self, rest: str, rng: random.Random) -> str:
        return rest[1:2] + rest[0] + rest[2:]

    def _mishear(self, rest: str, rng: random.Random) -> str:
        heard = rest[:2] if rest[:2] in self._alike else rest[0]
        return rng.choice(self._alike.get(heard, [heard])) + rest[len(heard) :]

    def _miss_key(self, rest: str, rng: random.Random) -> str:
        return rng.choice(self._neighbours.get(rest[0], self._letters)) + rest[1:]

    def _hit_two_keys(self, rest: str, rng: random.Random) -> str:
        extra = rng.choice(self._neighbours.get(rest[0], self._letters))
        return rng.choice([extra + rest[0], rest[0] + extra]) + rest[1:]

    def _change(self, rest: str, rng: random.Random) -> str:
        return rng.choice(self._letters) + rest[1:]

    def _add(self, rest: str, rng: random.Random) -> str:
        return rest[0] + rng.choice(self._letters) + rest[1:]

    def _next_vowel(self, rest: str) -> int:
        return next((i for i, char in enumerate(rest[:3]) if char in self._is_vowel), len(rest))


def _key_neighbours(known: set[str]) -> dict[str, list[str]]:
    near = collections.defaultdict(list)
    for rows in sounds.KEYBOARDS:
        keys = [(k, x + y / 2, y) for y, row in enumerate(rows) for x, k in enumerate(row)]
        for (key, x, y), (other, x2, y2) in itertools.permutations(keys, 2):
            if other in known and abs(x - x2) <= 1 and abs(y - y2) <= 1:
                near[key].append(other)
    return dict(near)


def _alike(known: set[str]) -> dict[str, list[str]]:
    accented = collections.defaultdict(list)
    for letter in sorted(known):
        accented[sounds.bare(letter)].append(letter)
    alike = collections.defaultdict(list)
    for group in [*map(list, sounds.LIKE_SOUNDS), *map(str.split, _SPELLINGS)]:
        for heard, written in itertools.permutations(group, 2):
            if known.issuperset(written):
                alike[heard].append(written)
    for plain, variants in accented.items():
        for letter in variants:
            if letter != plain and plain in known:
                alike[letter].append(plain)
    return dict(alike)
