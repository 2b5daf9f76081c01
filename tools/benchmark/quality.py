"""What each system's size and speed buy: word similarity, and the plot of it."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import kerakd
from kerakd.analysis import benchmarks, figures
from kerakd.base.errors import InputError
from kerakd.readers.testsets import read_similarity
from kerakd.sources.cache import VectorCache
from tools.benchmark.bench import Bench
from tools.benchmark.texts import words_of


@dataclasses.dataclass(frozen=True)
class Point:
    """A system's mean similarity score, its size, and its seconds a word on sentences."""

    name: str
    score: float
    megabytes: float
    seconds: float


def quality(bench: Bench) -> Iterator[Point]:
    """Scores the encoders, model2vec and the teacher. Our fastText is not trained enough."""
    sets = [read_similarity(path) for path in sorted(Path(bench.options.similarity).glob("*.tsv"))]
    if not sets:
        raise InputError(f"--similarity must hold .tsv files; {bench.options.similarity} has none.")
    words = sorted({word for row in itertools.chain(*sets) for word in row[:2]})
    places = {word: place for place, word in enumerate(words)}
    lines = next(iter(bench.texts.files.values()))

    def point(name: str, vectors: np.ndarray, size: int, ready: Callable, lines: list) -> Point:
        def embed(asked: list[str]) -> np.ndarray:
            return vectors[[places[word] for word in asked]]

        score = np.mean([benchmarks.similarity(embed, pairs) for pairs in sets])
        [seconds] = bench.race(lambda: bench.time(ready(), lines) / len(words_of(lines)))
        return Point(name, float(score), size / 1e6, seconds)

    for encoder in bench.encoder, *map(kerakd.load, bench.options.also):
        name, size = f"kerakd {encoder.path.stem}", encoder.path.stat().st_size
        vectors, path = encoder.embed(words), encoder.path
        yield point(name, vectors, size, lambda p=path: bench.cold_kerakd(p).embed_text, lines)

    size = sum(path.stat().st_size for path in bench.peers.model2vec_path.glob("*.safetensors"))
    yield point("model2vec", bench.cold_model2vec()(words), size, bench.cold_model2vec, lines)

    teacher = bench.peers.teacher
    teach = functools.partial(teacher.encode, show_progress_bar=False)
    cache = VectorCache(bench.options.teacher, len(teach("a")), bench.folder)
    size = sum(weight.nbytes for weight in teacher.parameters())
    yield point("the teacher", cache.embed(words, teach), size, lambda: teach, lines[:16])


def plot(points: list[Point]) -> Figure:
    """Draws similarity against size, and against time."""
    figure = Figure((8, 3.2), layout="constrained")
    by_size, by_time = figure.subplots(1, 2, sharey=True)
    for point, colour in zip(points, itertools.cycle(figures.COLOURS)):
        for axes, x in (by_size, point.megabytes), (by_time, 1e6 * point.seconds):
            axes.plot(x, point.score, "o", color=colour)
            label = {"xytext": (0, 7), "textcoords": "offset points", "parse_math": False}
            axes.annotate(point.name, (x, point.score), ha="center", **label)
    by_size.set(xlabel="size (MB)", ylabel="word similarity")
    by_time.set(xlabel="microseconds a word, on sentences")
    for axes in by_size, by_time:
        axes.set_xscale("log")
        axes.margins(0.2)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
