"""The exported encoder, as Python programs use it."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kerakd.base import scripts, splitting, text
from kerakd.base.arguments import as_count, as_strings
from kerakd.base.graph import Graph, read_metadata
from kerakd.base.metadata import Metadata
from kerakd.runtime import offers
from kerakd.runtime.cache import Cache
from kerakd.runtime.piece_store import PieceStore
from kerakd.runtime.pooling import Pooler
from kerakd.runtime.router import Router
from kerakd.runtime.vocabulary import Vocabulary

if TYPE_CHECKING:
    from kerakd.retrieval.index import TextIndex
    from kerakd.retrieval.shortlist import Int8Table
    from kerakd.runtime.morphs import Explanation

BUNDLED = Path(__file__).parents[1] / "bundled"

_CACHE_WORDS = 50_000
_BLOCK = 131_072  # Words to embed at a time, which bounds the memory used beside the result.
_BATCH = 1024  # Words of the vocabulary to handle at a time.


def load(
    path: str | os.PathLike[str] | None = None, threads: int = 1, cache_words: int = _CACHE_WORDS
) -> "Encoder":
    """Opens an encoder.

    Args:
        path: An `encoder.tflite`, or the run folder that holds one. By default, the bundled
            English model.
        threads: How many LiteRT may use within one call.
        cache_words: How many recent words each cache keeps; 0 for none. No result depends
            on it. docs/speed.md lists the caches.
    """
    file = Path(path).expanduser() if path else BUNDLED / "english.tflite"
    if file.is_dir():
        file /= "encoder.tflite"
    return Encoder(file.read_bytes(), file, threads, cache_words)


class Encoder:
    """Gives words and texts their vectors. Threads can share one, and it can be pickled.

    Attributes:
        content: The bytes of the file.
        graph: Calls the file's signatures.
        dim: The width of a vector.
        metadata: What the file says about itself.
        normalise: Gives a single word as the model reads it. Every method does so.
        path: The file that it was read from.
        threads, cache_words: As given to `load`.
    """

    def __init__(
        self,
        content: bytes,
        path: Path = Path("encoder.tflite"),
        threads: int = 1,
        cache_words: int = _CACHE_WORDS,
    ):
        threads, cache_words = as_count("threads", threads), as_count("cache_words", cache_words, 0)
        self.content, self.path = content, path
        self.metadata = metadata = read_metadata(content, str(path))
        self.dim = metadata.dim
        self.graph = Graph(content, str(path), threads)
        normalise = text.Normaliser(metadata.replacements, metadata.ignored, metadata.symbols)
        router = Router(self.graph, metadata)
        self._vocabulary = Vocabulary(self.graph, metadata)
        cut = _splitter(metadata, self._vocabulary)

        # The caches do not refer to `self`, so their memory is freed with the encoder.
        def vectors(words: list[str]) -> np.ndarray:
            return router.weighted(normalise.each(words))[0]

        def split(given: str) -> Iterable[str]:
            return cut(normalise.text(given))

        self.normalise, self._router, self._split = normalise, router, split
        self.threads, self.cache_words = threads, cache_words
        self._words = Cache(vectors, self.dim, cache_words)
        self._pooler = Pooler(
            functools.partial(PieceStore, router, self._vocabulary, split, metadata, cache_words)
        )

    def __reduce__(self) -> tuple:
        return type(self), (self.content, self.path, self.threads, self.cache_words)

    def __repr__(self) -> str:
        return f"<Encoder {self.path.name}: {self.dim} wide, {self.metadata.fingerprint}>"

    def embed(self, words: Iterable[str]) -> np.ndarray:
        """Returns float32 `(len(words), dim)`. A blank word gives a zero row.

        Rows have length one, unless the model was trained to keep its teacher's scale.
        """
        words = as_strings(words)
        if len(words) <= _BLOCK:
            table, rows = self._words.get(words)
            return table.take(rows, 0)
        out = np.empty((len(words), self.dim), np.float32)
        for start in range(0, len(words), _BLOCK):
            table, rows = self._words.get(words[start : start + _BLOCK])
            table.take(rows, 0, out[start : start + _BLOCK], "clip")  # Other modes copy twice.
        return out

    def embed_text(self, texts: Iterable[str]) -> np.ndarray:
        """Returns float32 `(len(texts), dim)`: the weighted mean of each text's word vectors.

        Rows are scaled to length one if `embed`'s are. A text with no words gives a zero row.
        """
        if type(texts) is list and len(texts) == 1 and type(texts[0]) is str:
            return self._pooler.embed_one(texts[0])
        return self._pooler.embed(as_strings(texts))

    def most_similar(
        self,
        word: str,
        k: int = 7,
        among: Iterable[str] | None = None,
        *,
        offer_hidden: bool = False,
    ) -> list[tuple[str, float]]:
        """Returns the `k` nearest other words with their cosines, nearest first.

        Args:
            word: A word or a phrase. A blank one has no neighbours.
            k: How many to return.
            among: The words or phrases to search. By default, `vocabulary`.
            offer_hidden: Whether to offer hidden words even though `word` is not one.
        """
        k, [word] = as_count("k", k), as_strings([word])
        [query] = offers.phrase_vectors(self, [word])
        words = self._vocabulary.words() if among is None else as_strings(among)
        if not (words and query.any()):
            return []
        hiding = not (offer_hidden or offers.has_hidden_word(self, word))
        if among is None:
            without = self._vocabulary.hidden_rows() if hiding else []
            rows = self._table.shortlist(query, k + 1, without)
            words, hiding = [words[row] for row in rows.tolist()], False
        found = offers.nearest(self, word, query, list(dict.fromkeys(words)), hiding)
        return list(itertools.islice(found, min(k, len(words))))

    def suggest(
        self,
        words: Iterable[str],
        among: Iterable[str] | None = None,
        *,
        offer_hidden: bool = False,
    ) -> list[str | None]:
        """Returns the word that each most likely misspells, or None if it seems no typo.

        A word that the model stores, or that is in `among`, is never corrected.

        Args:
            words: What was typed.
            among: The only words to offer, which the model need not know. By default, `vocabulary`.
            offer_hidden: Whether hidden words may be offered.
        """
        from kerakd.runtime import morphs

        words = self.normalise.each(as_strings(words))
        distinct = list(dict.fromkeys(words))
        typos = list(itertools.compress(distinct, ~self._router.stored(distinct)))
        meant = morphs.suggestions(self._router.outputs(typos), offer_hidden) if typos else []
        suggestions = dict(zip(typos, meant, strict=True))
        if among is not None:
            found = offers.corrections(self, suggestions, as_strings(among), not offer_hidden)
            suggestions = dict(found)
        return [suggestions.get(word) or None for word in words]

    def segment(self, words: Iterable[str]) -> list[list[str]]:
        """Returns each word's morphs, which spell it exactly as it was given."""
        from kerakd.runtime import morphs

        return morphs.segment_words(self, as_strings(words))

    def explain(self, word: str, *, offer_hidden: bool = False) -> "Explanation":
        """Returns a word's gate, the known words that its vector drew on, and its morph tree."""
        from kerakd.runtime import morphs

        return morphs.explain_word(self, as_strings([word])[0], offer_hidden)

    def knows_script(self, texts: Iterable[str]) -> np.ndarray:
        """Returns whether each text is mostly in `scripts`. If not, its vector means nothing."""
        return np.array(scripts.cover(self.scripts, as_strings(texts)), bool)

    def index(self, texts: Iterable[str]) -> "TextIndex":
        """Returns an index that searches the texts word by word: see docs/search.md."""
        from kerakd.retrieval.index import TextIndex

        return TextIndex(self, texts)

    def load_index(self, path: str | os.PathLike[str]) -> "TextIndex":
        """Opens an index that was made with this model and saved."""
        from kerakd.retrieval.index import TextIndex

        return TextIndex.load(path, self)

    @property
    def labels(self) -> list[str]:
        """The names of the columns of `probabilities`; none if the file has no classifier."""
        return list(self.metadata.labels)

    def probabilities(self, texts: Iterable[str]) -> np.ndarray:
        """Returns float32 `(len(texts), len(labels))`, from the file's classifier."""
        from kerakd.runtime import classifier

        return classifier.probabilities(self, texts)

    def classify(self, texts: Iterable[str], threshold: float = 0.0) -> list[str | None]:
        """Returns each text's likeliest label, or None if its probability is below `threshold`."""
        from kerakd.runtime import classifier

        return classifier.classify(self, texts, threshold)

    def with_words(
        self, words: Mapping[str, str | None] | Iterable[str] = (), hide: Iterable[str] = ()
    ) -> "Encoder":
        """Returns a new encoder that also knows `words`, and never offers those in `hide`.

        Args:
            words: The words to add, or a map from each to its description or None.
            hide: Words that `suggest` and `most_similar` should not offer.
        """
        from kerakd.runtime import own_words

        content = own_words.with_words(self, words, hide)
        return Encoder(content, self.path, self.threads, self.cache_words)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as a `.tflite` file."""
        from kerakd.base import files  # Slow to import, and only needed here.

        files.write_bytes(Path(path).expanduser(), self.content)

    def split(self, texts: Iterable[str]) -> list[list[str]]:
        """Returns the normalised words of each text: the ones that `embed_text` pools."""
        pieces = [given.split(" ") for given in as_strings(texts)]
        words = {piece: list(self._split(piece)) for piece in set().union(*pieces)}
        return [[word for piece in some for word in words[piece]] for some in pieces]

    def weighted(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Returns normalised words' vectors `(n, dim)`, and their weights `(n,)` in a text."""
        return self._router.weighted(words)

    def stored(self, words: Iterable[str]) -> np.ndarray:
        """Returns whether the file holds a vector for each word, listed or rare."""
        return self._router.stored(self.normalise.each(as_strings(words)))

    def hidden(self, words: Iterable[str]) -> np.ndarray:
        """Returns whether each word is marked as one not to offer."""
        outputs = self.outputs(words)
        return outputs.get("hidden", 0 * outputs["known"]) > 0

    def outputs(self, words: Iterable[str]) -> dict[str, np.ndarray]:
        """Returns every output of the file's `embed` signature: see docs/format.md."""
        return self._router.outputs(self.normalise.each(as_strings(words)))

    def boundaries(self, words: list[str]) -> np.ndarray:
        """Returns the chance that a morph starts at each character of normalised words."""
        return self._router.boundaries(words)

    @property
    def vocabulary(self) -> list[str]:
        """A new list of the known words (with no lexicon, of training words), commonest first."""
        return list(self._vocabulary.words())

    @property
    def scripts(self) -> list[str]:
        """The Unicode names of the scripts that the model has learnt, such as `Latin`."""
        return list(self.metadata.scripts) or scripts.used_by(self.vocabulary)

    @functools.cached_property
    def _table(self) -> "Int8Table":
        from kerakd.retrieval.shortlist import Int8Table  # Slow to import, and only needed here.

        words = self.vocabulary
        blocks = (words[start : start + _BATCH] for start in range(0, len(words), _BATCH))
        return Int8Table((self.weighted(block)[0] for block in blocks), self.threads)


def _splitter(metadata: Metadata, vocabulary: Vocabulary) -> Callable[[str], Iterable[str]]:
    """Returns the rule by which a file cuts a normalised text into words."""
    marks = metadata.separators, metadata.apostrophes
    if not metadata.longest_match:
        return splitting.split_at_separators(*marks)
    fold = functools.partial(text.fold_normalised, cased=metadata.cased)
    rules = *marks, metadata.spaces, metadata.unspaced
    return splitting.Splitter(*rules, vocabulary.irregular, vocabulary.knows, fold)
