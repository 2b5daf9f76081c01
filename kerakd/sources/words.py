"""What `--words`, `--include` and `--exclude` can name."""

import importlib.resources
import os
import re
import statistics
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from kerakd.base.errors import InputError
from kerakd.readers import vectors
from kerakd.readers.archives import read_head
from kerakd.readers.lines import read_lines
from kerakd.readers.wordlists import WORD_COLUMN, read_word_list
from kerakd.sources import corpora, frequencies
from kerakd.sources.vocabulary import Vocabulary, fold_words

__all__ = ["Vocabulary", "describe_words", "read_word_set", "read_words"]

_PREFIXES = ("wordfreq", "tfds", "list", "corpus", "vectors")
_WORDFREQ_CREDIT = "wordfreq by Robyn Speer and the sources that it credits; data CC BY-SA 4.0"
# wordfreq has no record of case, so these shares of a word's uses are guesses.
_CASINGS = ((str, 0.7), (str.capitalize, 0.28), (str.upper, 0.02))


def read_words(
    spec: str,
    *,
    cased: bool = False,
    limit: int | None = None,
    exclude: Collection[str] = frozenset(),
) -> Vocabulary:
    """Reads the words that a student is trained on.

    Args:
        spec: `wordfreq:LANG`, `tfds:NAME`, or the path of a word list, a corpus or a vector file.
            The prefixes `list:`, `corpus:` and `vectors:` say which a file is.
        cased: Whether words that differ in case stay apart.
        limit: How many of the commonest words to keep, after `exclude`.
        exclude: Words to leave out.
    """
    exclude = frozenset(fold_words(exclude, cased))
    kind, source = _parse(spec)
    kind = kind or _file_kind(source)
    if kind == "wordfreq":
        shares = frequencies.wordfreq_words(source)
        vocabulary = Vocabulary.from_shares(_with_case(shares, exclude) if cased else shares, cased)
    elif kind == "vectors":
        vocabulary = Vocabulary.from_words(vectors.read_vector_words(source), cased)
    elif kind == "list":
        vocabulary = _from_counts(*read_word_list(source), cased)
    else:
        counts = corpora.count_words(f"{kind}:{source}", cased)
        vocabulary = _from_counts(list(counts), list(counts.values()), cased)
    vocabulary = vocabulary.select(limit, exclude)
    if not vocabulary.words:
        raise InputError(f"{spec} has no words{' that are not excluded' * bool(exclude)}.")
    return vocabulary


def read_word_set(specs: Sequence[str], cased: bool = False) -> list[str]:
    """Returns the distinct folded words of some word lists, in order.

    The name `codespell` stands for the English misspellings that codespell knows.
    """
    words = []
    for spec in [specs] if isinstance(specs, str) else specs:
        if spec == "codespell":
            file = importlib.resources.files("codespell_lib") / "data" / "dictionary.txt"
            words += [line.partition("->")[0] for line in read_lines(str(file))]
        else:
            words += read_word_list(os.fspath(spec).removeprefix("list:")).words
    return [word for word in dict.fromkeys(fold_words(words, cased)) if word]


def describe_words(spec: str) -> tuple[str, str]:
    """Returns a name for a model's metadata, with no folders in it, and a credit if known."""
    kind, source = _parse(spec)
    if kind == "wordfreq":
        return spec, _WORDFREQ_CREDIT
    # A TFDS name can carry arguments, such as `/data_dir=...`.
    return re.sub(r"/[^/]*=.*", "", spec) if kind == "tfds" else Path(source).name, ""


def _parse(spec: str) -> tuple[str, str]:
    """Returns a spec's prefix, or "" if it has none, and the rest."""
    kind, colon, source = os.fspath(spec).partition(":")
    return (kind, source) if colon and kind in _PREFIXES else ("", os.fspath(spec))


def _file_kind(path: str) -> str:
    if not path or (re.match(r"\w{2,}:", path) and not Path(path).exists()):
        prefixes = ", ".join(f"{prefix}:" for prefix in _PREFIXES)
        raise InputError(f"Words must be a file, or start with one of {prefixes}; got {path!r}.")
    head = read_head(path)
    if vectors.holds_vectors(head):
        return "vectors"
    lines = [line for line in head.decode("utf-8-sig", "replace").splitlines() if line.strip()]
    if not lines or any(_is_header(line) for line in lines[:5]):
        return "list"
    words = statistics.median_low(len(re.findall(r"\S*[^\W\d_]\S*", line[:200])) for line in lines)
    counted = statistics.mean(bool(re.search(r"(^\s*|[\t;,])\d+\b", line)) for line in lines)
    if words >= 4 or (counted < 0.9 and statistics.median_low(map(len, lines)) > 40):
        return "corpus"
    if words <= 1 or counted >= 0.9:
        return "list"
    raise InputError(
        f"{path} has about {words} words a line, so it could be a word list or a corpus. "
        f"Write list:{path} or corpus:{path}."
    )


def _is_header(line: str) -> bool:
    cells = [cell.strip(' "') for cell in re.split("[\t;,]", line.lower())]
    named = any(re.fullmatch(WORD_COLUMN, cell) for cell in cells)
    return named and all(cell.count(" ") < 3 for cell in cells)


def _from_counts(words: list[str], counts: Sequence[float] | None, cased: bool) -> Vocabulary:
    if not counts or not (total := sum(counts)):
        return Vocabulary.from_words(words, cased)
    return Vocabulary.from_shares(zip(words, (n / total for n in counts), strict=True), cased)


def _with_case(
    shares: Iterable[tuple[str, float]], exclude: Collection[str]
) -> Iterator[tuple[str, float]]:
    for word, share in shares:
        if word not in exclude:
            for recase, part in _CASINGS:
                yield recase(frequencies.restore_final_sigma(word)), share * part
