"""What the systems are given: the user's prose, and words and typos drawn from it."""

import functools
import itertools
import random
from collections.abc import Sequence
from pathlib import Path

from kerakd.base.errors import InputError
from kerakd.readers.lines import read_lines
from kerakd.sources.typos import Typist


class Texts:
    """Inputs that are the same on every run.

    Args:
        paths: Files with a sentence on each line. Anything after a tab is left out.
        vocabulary: The words that the encoder knows.

    Attributes:
        files: Each file's sentences, by its name.
        sentences: Those of all the files, shuffled.
        words: The words between their spaces, in order.
        known: The distinct ones that are in `vocabulary`, shuffled.
    """

    def __init__(self, paths: Sequence[str], vocabulary: Sequence[str]):
        self._vocabulary = set(vocabulary)
        self.files = {
            Path(path).name: [line.split("\t")[0] for line in read_lines(path) if line.strip()]
            for path in paths
        }
        self.sentences = _shuffled(list(itertools.chain(*self.files.values())))
        self.words = words_of(self.sentences)
        self.known = _shuffled(sorted(self._vocabulary.intersection(self.words)))
        if len(self.known) < 1000:
            raise InputError(
                f"--text must hold 1,000 of the model's words; found {len(self.known)}. "
                "Pass more prose."
            )
        self._typist = Typist(self.known)

    @functools.cached_property
    def mistyped(self) -> list[str]:
        """The sentences, with a typo in half of their words."""
        rng, slip = random.Random(0), self._typist.misspell
        return [
            " ".join(slip(word, rng, edits=rng.randrange(2)) for word in sentence.split())
            for sentence in self.sentences
        ]

    def unknown(self, count: int, lengths: range = range(1, 33), parts: int = 1) -> list[str]:
        """Returns distinct unknown words: typos of `parts` known words run together."""
        rng, found = random.Random(0), dict[str, None]()
        while len(found) < count:
            word = "".join(rng.choices(self.known, k=parts))
            typed = self._typist.misspell(word, rng, edits=rng.randint(1, 2))
            if len(typed) in lengths and typed not in self._vocabulary:
                found[typed] = None
        return list(found)


def words_of(sentences: Sequence[str]) -> list[str]:
    """Returns what lies between the spaces."""
    return " ".join(sentences).split()


def repeated(items: Sequence[str], count: int) -> list[str]:
    """Returns the first `count` items, starting again whenever they run out."""
    return list(itertools.islice(itertools.cycle(items), count))


def _shuffled(items: list[str]) -> list[str]:
    return random.Random(0).sample(items, len(items))
