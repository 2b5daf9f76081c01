"""Measurements of calls within one process."""

import functools
from collections.abc import Iterator

import numpy as np
from ai_edge_litert.interpreter import Interpreter

import kerakd
from kerakd.base import text
from tools.benchmark.bench import READY, Bench, Row
from tools.benchmark.texts import repeated, words_of

_COUNTS = (1, 100, 10_000)


def sentences(bench: Bench) -> Iterator[Row]:
    """Whole files through `embed_text`. model2vec builds its backend in a model's first call."""
    for name, lines in bench.texts.files.items():
        ours, theirs = np.divide(_text_duel(bench, [lines]), len(words_of(lines)))
        yield Row(f"Sentences through `embed_text`: {name}", "word", ours, "model2vec", theirs, 2)
        times = bench.race(
            lambda x=lines: bench.time(
                kerakd.load(bench.encoder.path, bench.threads).embed_text, x
            ),
            lambda x=lines: bench.time(bench.peers.open_model2vec().encode, x),
        )
        ours, theirs = np.divide(times, len(words_of(lines)))
        yield Row("The same, as the first call after loading", "word", ours, "model2vec", theirs)


def running(bench: Bench) -> Iterator[Row]:
    """Whole files through `embed`."""
    for name, lines in bench.texts.files.items():
        yield _against_fasttext(bench, f"Running text through `embed`: {name}", words_of(lines), 8)


def unknown(bench: Bench) -> Iterator[Row]:
    """Words that all need the network."""
    work, words = "Distinct unknown words through `embed`", bench.texts.unknown(5000)
    yield _against_fasttext(bench, work, words, 0.5)
    teach = functools.partial(bench.peers.teacher.encode, batch_size=64, show_progress_bar=False)
    teach(READY)
    ours, theirs = bench.race(
        lambda: bench.time(bench.encoder.embed, words) / len(words),
        lambda: bench.time(teach, words[:64]) / 64,
    )
    yield Row(work, "word", ours, "the teacher", theirs, 100)


def single(bench: Bench) -> Iterator[Row]:
    """One known word at a time. fastText is quicker on the short, common words of running text."""
    texts, embed, theirs = bench.texts, bench.encoder.embed, bench.peers.fasttext.get_word_vector
    in_order = list(filter(set(texts.known).__contains__, texts.words))
    for kind, words in {"distinct words": texts.known, "as in running text": in_order}.items():
        times = bench.race(
            functools.partial(bench.time, embed, *([word] for word in words[:5000])),
            functools.partial(bench.time, theirs, *words[:5000]),
        )
        yield Row(f"One known word per call: {kind}", "word", times[0], "fastText", times[1], 0.5)


def similar(bench: Bench) -> Iterator[Row]:
    """`most_similar`, with the same words and vectors in gensim."""
    from gensim.models import KeyedVectors

    encoder, vocabulary = bench.encoder, bench.encoder.vocabulary
    table = KeyedVectors(encoder.dim)
    table.add_vectors(vocabulary, encoder.embed(vocabulary))
    search = functools.partial(table.most_similar, topn=7)
    ours, theirs = bench.duel(bench.texts.known[:100], encoder.most_similar, search)
    yield Row("`most_similar`", "call", ours, "gensim", theirs, 2)
    [typo] = bench.duel(bench.texts.unknown(100), encoder.most_similar)
    yield Row("`most_similar` of a typo", "call", typo)
    [first] = bench.race(
        lambda: bench.time(kerakd.load(encoder.path, bench.threads).most_similar, vocabulary[0])
    )
    yield Row("`most_similar`: the first call, which builds its table", "call", first)


def sizes(bench: Bench) -> Iterator[Row]:
    """Each method on few and many items, clean and mistyped."""
    encoder = bench.encoder
    for kind, lines in {"clean": bench.texts.sentences, "typos": bench.texts.mistyped}.items():
        for count in _COUNTS:
            batches = _batches(words_of(lines), count)
            ours, theirs = np.divide(bench.duel(batches, encoder.embed, bench.fasttext), count)
            yield Row(f"`embed`, {count:,} a call, {kind}", "word", ours, "fastText", theirs)
        for count in _COUNTS:
            ours, theirs = np.divide(_text_duel(bench, _batches(lines, count)), count)
            yield Row(f"`embed_text`, {count:,} a call, {kind}", "text", ours, "model2vec", theirs)
        for count in _COUNTS if encoder.metadata.has_morphs else ():
            [ours] = bench.duel(_batches(words_of(lines), count), encoder.segment)
            yield Row(f"`segment`, {count:,} a call, {kind}", "word", ours / count)


def lengths(bench: Bench) -> Iterator[Row]:
    """Distinct words, short and long."""
    texts = bench.texts
    for low, high, parts in (1, 8, 1), (9, 16, 1), (17, 32, 3):
        span = range(low, high + 1)
        known = [word for word in texts.known if len(word) in span]
        for kind, words in {"known": known, "unknown": texts.unknown(1000, span, parts)}.items():
            if len(words) >= 100:
                work = f"`embed`, distinct {kind} words of {low} to {high} characters"
                yield _against_fasttext(bench, work, words[:1000])


def signature(bench: Bench) -> Iterator[Row]:
    """The `embed` signature with none of kerakd around it, as an app on a phone calls it."""
    interpreter = Interpreter(str(bench.encoder.path), num_threads=bench.threads)
    runner = interpreter.get_signature_runner("embed")
    codes = text.pack(repeated(bench.texts.words, 200))
    for count in _COUNTS[:2]:
        [ours] = bench.duel(np.split(codes, len(codes) // count), lambda rows: runner(codes=rows))
        yield Row(f"The bare `embed` signature, {count} a call", "word", ours / count)


def growth(bench: Bench) -> Iterator[Row]:
    """A large input against a tenth of it: eleven times the time is a ratio of 10 / 11."""
    texts, encoder, many = bench.texts, bench.encoder, round(1e6 * bench.options.scale)
    for work, unit, method, items in (
        ("`embed`, {:,} words of running text", "word", encoder.embed, repeated(texts.words, many)),
        ("`embed`, {:,} distinct unknown words", "word", encoder.embed, texts.unknown(many // 20)),
        ("`embed_text`, {:,} texts", "text", encoder.embed_text, repeated(texts.sentences, many)),
    ):
        # These take seconds, so there is one turn: the whole between two of the tenth.
        tenth = items[: len(items) // 10]
        before, whole, after = (bench.time(method, x) / len(x) for x in (tenth, items, tenth))
        yield Row(work.format(len(items)), unit, whole, "a tenth", (before + after) / 2, 10 / 11)


def _against_fasttext(bench: Bench, work: str, words: list[str], target: float = 0) -> Row:
    ours, theirs = np.divide(bench.duel([words], bench.encoder.embed, bench.fasttext), len(words))
    return Row(work, "word", ours, "fastText", theirs, target)


def _text_duel(bench: Bench, batches: list[list[str]]) -> list[float]:
    return bench.race(
        lambda: bench.time(bench.encoder.embed_text, *batches),
        lambda: bench.time(bench.cold_model2vec(), *batches),
    )


def _batches(items: list[str], count: int) -> list[list[str]]:
    """Returns enough batches of `count` items to time."""
    items = repeated(items, max(count, 500))
    return [items[start : start + count] for start in range(0, len(items), count)]
