"""The paper's student: its exported file against a stock conversion of the same weights."""

import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

import kerakd
from kerakd.base import cli
from kerakd.base.arrays import cosines
from tools.benchmark.bench import Bench, Row

_TARGETS = {1: 10, 256: 5}


def paper(bench: Bench) -> Iterator[Row]:
    """kerakd is timed from strings. The stock file is given its ids, and a fixed batch size."""
    encoder = kerakd.load(bench.options.student, bench.threads)
    words = bench.texts.known[:256]
    folder = _stock_folder(bench, encoder, words)
    for size, target in _TARGETS.items():
        interpreter = Interpreter(str(folder / f"{size}.tflite"), num_threads=bench.threads)
        runner = interpreter.get_signature_runner()

        def stock(ids: np.ndarray, runner: object = runner) -> np.ndarray:
            return next(iter(runner(ids=ids).values()))

        ids = np.split(np.load(folder / "ids.npy"), len(words) // size)
        batches = [words[start : start + size] for start in range(0, len(words), size)]
        agreement = cosines(np.concatenate([*map(stock, ids)]), encoder.embed(words)).min()
        if agreement < 0.99:
            raise RuntimeError(f"The two students must agree; their least cosine is {agreement}.")
        ours, theirs = bench.race(
            functools.partial(bench.time, encoder.embed, *batches),
            functools.partial(bench.time, stock, *ids),
        )
        work = f"The paper's student, {size} a call (cosine {agreement:.4f})"
        yield Row(work, "call", ours, "its stock conversion", theirs, target)


def _stock_folder(bench: Bench, encoder: kerakd.Encoder, words: list[str]) -> Path:
    key = hashlib.sha256(" ".join([encoder.metadata.fingerprint, *words]).encode()).hexdigest()
    folder = bench.folder / f"stock-{key[:16]}"
    if not folder.exists():
        cli.import_tensorflow()
        from tools.benchmark.stock import write_stock

        write_stock(encoder.path.parent, folder, words, list(_TARGETS))
    return folder
