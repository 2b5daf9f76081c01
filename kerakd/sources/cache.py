"""Keeps a slow teacher's vectors on disk, so that they are computed once."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from kerakd.base.files import atomic

CHUNK_WORDS = 10_000
MIN_WORDS = 1_000
"""A smaller call is not worth a file."""

MAX_BYTES = 20 * 10**9


def default_folder() -> Path:
    """Returns kerakd's folder in the user's cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kerakd"


class VectorCache:
    """Vectors in chunks of consecutive words, each filed under the teacher's key and its own words.

    So a killed run loses one chunk at most, and a longer list reuses the chunks of its head.

    Args:
        key: Changes whenever the teacher's vectors would.
        dim: The width of the vectors.
        folder: Where the files go; by default, `default_folder()`.
    """

    def __init__(self, key: str, dim: int, folder: str | Path | None = None):
        self._key, self._dim = key, dim
        self._folder = Path(folder or default_folder()).expanduser()

    def embed(
        self,
        words: Sequence[str],
        compute: Callable[[Sequence[str]], np.ndarray],
        on_hit: Callable[[int], object] = lambda count: None,
    ) -> np.ndarray:
        """Returns the vectors of `words`, calling `compute` for each chunk that is not on disk."""
        if len(words) < MIN_WORDS:
            return compute(words)
        vectors = np.empty((len(words), self._dim), np.float32)
        for start in range(0, len(words), CHUNK_WORDS):
            chunk = list(words[start : start + CHUNK_WORDS])
            digest = hashlib.sha256(json.dumps([self._key, chunk]).encode()).hexdigest()
            file = self._folder / f"teacher-{digest[:32]}.npy"
            found = self._load(file, len(chunk))
            if found is None:
                found = compute(chunk)
                self._save(file, found)
            else:
                on_hit(len(chunk))
            vectors[start : start + len(chunk)] = found
        return vectors

    def _load(self, file: Path, count: int) -> np.ndarray | None:
        try:
            # Mapping reads only the plain .npy form, and checks its header against its size.
            vectors = np.lib.format.open_memmap(file, "r")
        except (OSError, ValueError):
            return None
        sound = vectors.shape == (count, self._dim) and vectors.dtype == np.float32
        return vectors if sound and np.isfinite(vectors).all() else None

    def _save(self, file: Path, vectors: np.ndarray) -> None:
        try:
            with atomic(file) as draft:
                np.save(draft, np.asarray(vectors, np.float32))
            self._evict()
        except OSError as error:
            logging.getLogger(__name__).warning("Not caching the teacher's vectors: %s", error)

    def _evict(self) -> None:
        """Deletes the oldest chunks that take the folder over its bound."""
        files = {file: file.stat() for file in self._folder.glob(f"teacher-{'?' * 32}.npy")}
        total = 0
        for file in sorted(files, key=lambda file: files[file].st_mtime, reverse=True):
            total += files[file].st_size
            if total > MAX_BYTES:
                file.unlink(missing_ok=True)
