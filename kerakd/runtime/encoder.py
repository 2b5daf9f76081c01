"""The exported encoder, as Python programs use it."""

import collections
import functools
import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from kerakd.base import text
from kerakd.base.arguments import as_strings
from kerakd.base.arrays import top, unit
from kerakd.base.errors import InputError
from kerakd.runtime import morphs
from kerakd.runtime.graph import Graph, read_metadata

BUNDLED = Path(__file__).parents[1] / "bundled"

_NETWORK_CHUNK, _LOOKUP_CHUNK = 32, 256  # Rows per call: as many as stay in the processor's cache.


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
            return self._encode([self.normalise(words[0])])["vector"]
        distinct, numbers = _number(words, len(words))
        vectors = self._encode(self._normalise_all(distinct))["vector"]
        return vectors if len(distinct) == len(words) else vectors.take(numbers, axis=0)

    def embed_text(self, texts: Iterable[str]) -> np.ndarray:
        """Returns float32 `(len(texts), dim)`: the weighted mean of each text's word vectors.

        Rows are scaled to length one if `embed`'s are. A text with no words gives a zero row.
        """
        from scipy import sparse  # Slow to import, and only needed here.

        pieces = list(map(self._split.cut, self._normalise_all(as_strings(texts))))
        bounds = np.fromiter(itertools.accumulate(map(len, pieces), initial=0), np.int32)
        distinct, numbers = _number(itertools.chain.from_iterable(pieces), bounds[-1])
        out = self._encode(self._split.trim(distinct))
        counts = out["weight"][numbers], numbers, bounds
        weights = sparse.csr_array(counts, (len(pieces), len(distinct)))
        sums = weights @ out["vector"]
        if self.metadata.unit_length:
            return unit(sums)
        return sums / np.maximum(weights.sum(axis=1), 1e-12)[:, None]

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
        scores = (self._vocabulary_vectors if among is None else unit(self.embed(words))) @ query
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
        words = self._normalise_all(as_strings(words))
        out = self._graph.run("embed", text.pack(words or [""]), _NETWORK_CHUNK)
        return {name: values[: len(words)] for name, values in out.items()}

    def boundaries(self, words: list[str]) -> np.ndarray:
        """Returns the chance that a morph starts at each character of normalised words."""
        out = {"boundary": np.zeros((len(words), text.MAX_CHARS), np.float32)}
        self._run_network(text.pack(words), np.arange(len(words)), out)
        return out["boundary"]

    @functools.cached_property
    def vocabulary(self) -> list[str]:
        """The lexicon's words, or with no lexicon the commonest training words; commonest first."""
        rows = np.arange(self.metadata.vocabulary_size, dtype=np.int32)
        return text.unpack(self._graph.run("spell", rows, 1024)["codes"]) if len(rows) else []

    @functools.cached_property
    def _vocabulary_vectors(self) -> np.ndarray:
        return unit(self._encode(self.vocabulary)["vector"])

    def _normalise_all(self, strings: list[str]) -> list[str]:
        joined = "".join(strings)
        plain = joined.isascii() and "\0" not in joined
        return strings if plain else list(map(self.normalise, strings))

    def _encode(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """Returns `vector` and `weight` for normalised words, running the network only if it must."""
        codes = text.pack(words)
        if not (self.metadata.has_lexicon and words):
            vectors = np.empty((len(words), self.dim), np.float32)
            out = {"vector": vectors, "weight": np.empty(len(words), np.float32)}
            self._run_network(codes, np.arange(len(words)), out)
            return out
        width = self.metadata.widths[-1] if self.metadata.widths else text.MAX_CHARS
        out = self._graph.run(f"lookup_{width}", codes[:, :width], _LOOKUP_CHUNK)
        settled = out.pop("known") > (codes[:, width] if width < text.MAX_CHARS else 0)
        if not settled.all():
            self._run_network(codes, np.flatnonzero(~settled), out)
        return out

    def _run_network(self, codes: np.ndarray, rows: np.ndarray, out: dict[str, np.ndarray]) -> None:
        """Fills `rows` of each array in `out`, using the narrowest signature that fits each word."""
        for width in [*self.metadata.widths, text.MAX_CHARS]:
            if not len(rows):
                return
            signature, chosen = "embed", rows
            if width < text.MAX_CHARS:
                fits = codes[rows, width] == 0
                signature, chosen, rows = f"compose_{width}", rows[fits], rows[~fits]
            if len(chosen):
                found = self._graph.run(signature, codes[chosen, :width], _NETWORK_CHUNK, list(out))
                for name, values in out.items():
                    values[(chosen, *map(slice, found[name].shape[1:]))] = found[name]


def _number(items: Iterable, count: int) -> tuple[list, np.ndarray]:
    """Returns the distinct items, and for each item its place among them."""
    places: dict = collections.defaultdict(itertools.count().__next__)
    numbers = np.fromiter(map(places.__getitem__, items), np.int32, count)
    return list(places), numbers
