"""The exported encoder, as Python programs use it."""

import collections
import functools
import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kerakd.base import text
from kerakd.base.arguments import as_strings
from kerakd.base.arrays import sum_spans, top, unit
from kerakd.base.errors import InputError
from kerakd.runtime import morphs
from kerakd.runtime.graph import Graph, read_metadata
from kerakd.runtime.router import Router

if TYPE_CHECKING:
    from kerakd.runtime.search import Sieve

BUNDLED = Path(__file__).parents[1] / "bundled"

_CHUNK = 1024  # Words of the vocabulary to handle at a time.


def load(path: str | os.PathLike[str] | None = None, threads: int = 1) -> "Encoder":
    """Opens an encoder.

    Args:
        path: An `encoder.tflite`, or the run folder that holds one. By default, the bundled
            English model.
        threads: How many LiteRT may use within one call.
    """
    file = Path(path).expanduser() if path else BUNDLED / "english.tflite"
    if file.is_dir():
        file /= "encoder.tflite"
    return Encoder(file.read_bytes(), file, threads)


class Encoder:
    """Gives words and texts their vectors. Threads can share one, and it can be pickled.

    Attributes:
        dim: The width of a vector.
        metadata: What the file says about itself.
        normalise: Applies NFKC and the model's replacements to a string. Every method does so.
        path: The file that it was read from.
    """

    def __init__(self, content: bytes, path: Path = Path("encoder.tflite"), threads: int = 1):
        self.path = path
        self.metadata = read_metadata(content, str(path))
        self.dim = self.metadata.dim
        self.normalise = text.Normaliser(self.metadata.replacements)
        self._arguments = content, path, threads
        self._graph = Graph(content, str(path), threads)
        self._router = Router(self._graph, self.metadata)
        self._split = text.Splitter(self.metadata.separators, self.metadata.apostrophes)

    def __reduce__(self) -> tuple:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"<Encoder {self.path.name}: {self.dim} wide, {self.metadata.fingerprint}>"

    def embed(self, words: Iterable[str]) -> np.ndarray:
        """Returns float32 `(len(words), dim)`. A blank word gives a zero row.

        Rows have length one, unless the model was trained to keep its teacher's scale.
        """
        words = as_strings(words)
        if len(words) == 1:
            return self._router.vector(self.normalise(words[0]))
        distinct, numbers = _number(words)
        vectors = self._router.encode(self._normalise_all(distinct))["vector"]
        return vectors if len(distinct) == len(words) else vectors.take(numbers, axis=0)

    def embed_text(self, texts: Iterable[str]) -> np.ndarray:
        """Returns float32 `(len(texts), dim)`: the weighted mean of each text's word vectors.

        Rows are scaled to length one if `embed`'s are. A text with no words gives a zero row.
        """
        lengths = []

        def cut(string: str) -> list[bytes]:
            pieces = self._split.cut(string)
            lengths.append(len(pieces))
            return pieces

        texts = self._normalise_all(as_strings(texts))
        distinct, numbers = _number(itertools.chain.from_iterable(map(cut, texts)))
        out = self._router.encode(self._split.trim(distinct))
        out["vector"] *= out["weight"][:, None]
        sums = sum_spans(out["vector"], numbers, lengths)
        if self.metadata.unit_length:
            return unit(sums, out=sums)
        owners = np.repeat(np.arange(len(texts)), np.array(lengths, int))
        totals = np.bincount(owners, out["weight"][numbers], len(texts)).astype(np.float32)
        return sums / np.maximum(totals, 1e-12)[:, None]

    def most_similar(
        self, word: str, k: int = 7, among: Iterable[str] | None = None
    ) -> list[tuple[str, float]]:
        """Returns the `k` nearest other words with their cosines, nearest first.

        Args:
            word: Any string. A blank one has no neighbours.
            k: How many to return.
            among: The words to search. By default, `vocabulary`.
        """
        if k < 1:
            raise InputError(f"k must be at least 1; got {k}.")
        query = unit(self.embed([word])[0])
        words = self.vocabulary if among is None else list(dict.fromkeys(as_strings(among)))
        if not (words and query.any()):
            return []
        if among is None:
            words = [words[row] for row in self._sieve.shortlist(query, k + 1).tolist()]
        scores = unit(self.embed(words)) @ query
        fold = functools.partial(text.fold, cased=self.metadata.cased)
        found = [(words[at], float(scores[at])) for at in top(scores, k + 1)]
        return [(other, cosine) for other, cosine in found if fold(other) != fold(word)][:k]

    def suggest(self, words: Iterable[str]) -> list[str | None]:
        """Returns the known word that each most likely misspells, or None if it seems no typo."""
        return [word or None for word in text.unpack(self.outputs(words)["suggestion"])]

    def segment(self, words: Iterable[str]) -> list[list[str]]:
        """Returns each word's morphs, which spell it exactly as it was given."""
        return morphs.segment_words(self, as_strings(words))

    def explain(self, word: str) -> morphs.Explanation:
        """Returns a word's gate, the known words that its vector drew on, and its morph tree."""
        return morphs.explain_word(self, *as_strings([word]))

    def outputs(self, words: Iterable[str]) -> dict[str, np.ndarray]:
        """Returns every output of the file's `embed` signature: see docs/format.md."""
        return self._router.describe(self._normalise_all(as_strings(words)))

    def boundaries(self, words: list[str]) -> np.ndarray:
        """Returns the chance that a morph starts at each character of normalised words."""
        return self._router.boundaries(words)

    @functools.cached_property
    def vocabulary(self) -> list[str]:
        """The lexicon's words, or with no lexicon the commonest training words; commonest first."""
        rows = np.arange(self.metadata.vocabulary_size, dtype=np.int32)
        return text.unpack(self._graph.run("spell", rows, _CHUNK)["codes"]) if len(rows) else []

    @functools.cached_property
    def _sieve(self) -> "Sieve":
        from kerakd.runtime.search import Sieve  # Slow to import, and only needed here.

        words = self.vocabulary
        blocks = (words[start : start + _CHUNK] for start in range(0, len(words), _CHUNK))
        return Sieve((self._router.encode(block)["vector"] for block in blocks), self._arguments[2])

    def _normalise_all(self, strings: list[str]) -> list[str]:
        joined = "".join(strings)
        plain = joined.isascii() and "\0" not in joined
        return strings if plain else list(map(self.normalise, strings))


def _number(items: Iterable) -> tuple[list, np.ndarray]:
    """Returns the distinct items, and for each item its place among them."""
    places: dict = collections.defaultdict(itertools.count().__next__)
    numbers = np.fromiter(map(places.__getitem__, items), np.int32)
    return list(places), numbers
