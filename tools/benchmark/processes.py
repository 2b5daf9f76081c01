"""Measurements of whole processes, from start to exit."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tools.benchmark.bench import Bench, Row
from tools.benchmark.texts import repeated

# A child's peak memory starts from its parent's, so the parent must be a small process.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
size = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(wall, used.ru_utime + used.ru_stime, size / 1e6)
"""
_OURS = "import sys, kerakd; kerakd.load(sys.argv[1], int(sys.argv[2])).{}"
_THEIRS = "import sys, model2vec; model2vec.StaticModel.from_pretrained(sys.argv[1]).{}"


def start(bench: Bench) -> Iterator[Row]:
    """A new process that opens a model and embeds one unknown word."""
    ours, theirs = _race(
        bench,
        ["-c", _OURS.format("embed(['recieve'])"), bench.encoder.path, bench.threads],
        ["-c", _THEIRS.format("encode(['recieve'])"), bench.peers.model2vec_path],
    )
    yield Row("Process start to first vector", "run", ours[0], "model2vec", theirs[0], 2)
    yield Row("Peak memory of that process", "MB", ours[1], "model2vec", theirs[1], 2)
    for name, call in ("embed_text", "['a cat', 'a dog']"), ("most_similar", "'recieve'"):
        program = _OURS.format(f"{name}({call})")
        [(seconds, size)] = _race(bench, ["-c", program, bench.encoder.path, bench.threads])
        yield Row(f"Process start to first `{name}`", "run", seconds)
        yield Row(f"Peak memory with `{name}`", "MB", size)


def commands(bench: Bench) -> Iterator[Row]:
    """Each command's `--help`, and the two that take words on few and on many."""
    for name in "embed", "segment", "evaluate", "report", "export", "train":
        [(seconds, _)] = _race(bench, ["-m", f"kerakd.{name}", "--help"])
        yield Row(f"`kerakd.{name} --help`", "run", seconds)
    with tempfile.TemporaryDirectory() as folder:
        words = Path(folder) / "words.txt"
        flags = [f"--model={bench.encoder.path}", f"--input={words}"]
        for name in ["embed", "segment"][: 1 + bench.encoder.metadata.has_morphs]:
            for count in 1, 100, 10_000:
                words.write_text("\n".join(repeated(bench.texts.words, count)), "utf-8")
                [(seconds, _)] = _race(bench, ["-m", f"kerakd.{name}", *flags])
                yield Row(f"`kerakd.{name}`, a file of {count:,}", "run", seconds)
        # word2vec text holds each word once. npy holds every row: 9 GB for ten million.
        for form, many in ("word2vec", 1e7), ("npy", 1e6):
            count = round(many * bench.options.scale)
            words.write_text("\n".join(repeated(bench.texts.words, count)), "utf-8")
            seconds, size = _launch(bench, ["-m", "kerakd.embed", *flags, f"--format={form}"])
            yield Row(f"`kerakd.embed --format={form}`, a file of {count:,}", "run", seconds)
            yield Row("Peak memory of that process", "MB", size, "the limit", 300, 1)


def _race(bench: Bench, *commands: list) -> np.ndarray:
    """Returns each command's median seconds and megabytes, after a turn that compiles it."""
    turns = [[_launch(bench, c) for c in commands] for _ in range(1 + bench.options.rounds)]
    return np.median(turns[1:], axis=0)


def _launch(bench: Bench, arguments: list) -> tuple[float, float]:
    # Every system gets compiled bytecode, as pip leaves it, however this one was installed.
    compiled = {
        "PYTHONPYCACHEPREFIX": str(bench.folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    command = [sys.executable, "-c", _LAUNCHER, *map(str, arguments)]
    wall, cpu, size = map(
        float, subprocess.check_output(command, env=os.environ | compiled).split()
    )
    return cpu if bench.options.cpu_time else wall, size
