"""Measurements of calls within one process."""

import functools
from collections.abc import Callable, Iterator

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
        ours, theirs = np.divide(
            _text_duel(bench, bench.cold_kerakd, [lines]), len(words_of(lines))
        )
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
        lambda: bench.time(bench.cold_kerakd().embed, words) / len(words),
        lambda: bench.time(teach, words[:64]) / 64,
    )
    yield Row(work, "word", ours, "the teacher", theirs, 100)


def single(bench: Bench) -> Iterator[Row]:
    """One known word at a time. fastText is quicker on the short, common words of running text."""
    texts, theirs = bench.texts, bench.peers.fasttext.get_word_vector
    in_order = list(filter(set(texts.known).__contains__, texts.words))
    for kind, words, encoder in (
        ("distinct words", texts.known, bench.cold_kerakd),
        ("as in running text, with no cache", in_order, lambda: bench.encoder),
    ):
        times = bench.race(
            lambda x=words, e=encoder: bench.time(e().embed, *([word] for word in x[:5000])),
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
            times = _text_duel(bench, lambda: encoder, _batches(lines, count))
            ours, theirs = np.divide(times, count)
            yield Row(f"`embed_text`, {count:,} a call, {kind}", "text", ours, "model2vec", theirs)
        for count in _COUNTS if encoder.metadata.has_morphs else ():
            [ours] = bench.duel(_batches(words_of(lines), count), encoder.segment)
            yield Row(f"`segment`, {count:,} a call, {kind}", "word", ours / count)


def warm(bench: Bench) -> Iterator[Row]:
    """The default caches: as they fill over a stream of calls, and once they hold every word."""
    lines = next(iter(bench.texts.files.values()))
    words = words_of(lines)
    alone, split = [[word] for word in words], [line.split() for line in lines]

    def last_pass(make: Callable[[], Callable], inputs: list, passes: int) -> float:
        function = make()
        return [bench.time(function, *inputs) for _ in range(passes)][-1] * len(inputs) / len(words)

    def compare(work: str, peer: str, *entrants: tuple[Callable, list]) -> Iterator[Row]:
        for passes in (1, 2) if len(entrants[0][1]) > 1 else (2,):
            ours, theirs = bench.race(*(functools.partial(last_pass, *e, passes) for e in entrants))
            yield Row(f"{work}: pass {passes} over the first text", "word", ours, peer, theirs)

    for size, inputs in {"a sentence a call": [[x] for x in lines], "in one call": [lines]}.items():
        ours, theirs = lambda: bench.cold_kerakd().embed_text, bench.cold_model2vec
        yield from compare(f"`embed_text`, {size}", "model2vec", (ours, inputs), (theirs, inputs))
    for size, inputs, peer in (
        ("a word a call", alone, (lambda: bench.peers.fasttext.get_word_vector, words)),
        ("a sentence a call", split, (lambda: bench.fasttext, split)),
        ("in one call", [words], (lambda: bench.fasttext, [words])),
    ):
        ours = lambda: bench.cold_kerakd().embed, inputs
        yield from compare(f"`embed`, {size}", "fastText", ours, peer)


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
        tenth = items[: len(items) // 10]
        whole, part = bench.race(
            *(lambda x=x, f=method: bench.time(f, x) / len(x) for x in (items, tenth))
        )
        yield Row(work.format(len(items)), unit, whole, "a tenth", part, 10 / 11)


def _against_fasttext(bench: Bench, work: str, words: list[str], target: float = 0) -> Row:
    ours, theirs = bench.race(
        lambda: bench.time(bench.cold_kerakd().embed, words) / len(words),
        lambda: bench.time(bench.fasttext, words) / len(words),
    )
    return Row(work, "word", ours, "fastText", theirs, target)


def _text_duel(
    bench: Bench, encoder: Callable[[], kerakd.Encoder], batches: list[list[str]]
) -> list[float]:
    return bench.race(
        lambda: bench.time(encoder().embed_text, *batches),
        lambda: bench.time(bench.cold_model2vec(), *batches),
    )


def _batches(items: list[str], count: int) -> list[list[str]]:
    """Returns enough batches of `count` items to time."""
    items = repeated(items, max(count, 500))
    return [items[start : start + count] for start in range(0, len(items), count)]
