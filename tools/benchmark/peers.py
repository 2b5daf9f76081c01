"""The systems that kerakd is measured against. Each is made once, and kept in a folder."""

import functools
import random
from pathlib import Path
from typing import Any

from kerakd.base.files import atomic


class Peers:
    """Makes each peer when it is first asked for.

    Args:
        teacher: A sentence-transformers model: a name on the Hugging Face hub, or a folder.
        folder: Where the peers' files are kept: about 3 GB.
    """

    def __init__(self, teacher: str, folder: Path):
        self._teacher, self._folder = teacher, folder

    @functools.cached_property
    def teacher(self) -> Any:
        """The transformer, in float32."""
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(self._teacher, device="cpu")

    @functools.cached_property
    def model2vec_path(self) -> Path:
        """The folder of model2vec's own distillation of the teacher, 256 wide."""
        path = self._folder / f"model2vec-{Path(self._teacher).name}"
        if not path.exists():
            from model2vec.distill import distill

            with atomic(path) as draft:
                distill(self._teacher, device="cpu", pca_dims=256).save_pretrained(draft)
        return path

    def open_model2vec(self) -> Any:
        """Returns a new `model2vec.StaticModel`."""
        from model2vec import StaticModel

        return StaticModel.from_pretrained(self.model2vec_path)

    @functools.cached_property
    def fasttext(self) -> Any:
        """A model with fastText's published settings. It is barely trained: only time it."""
        import fasttext
        import wordfreq

        path = self._folder / "fasttext.bin"
        if not path.exists():
            words = wordfreq.top_n_list("en", 200_000)
            random.Random(0).shuffle(words)
            with atomic(path) as draft:
                corpus = draft.with_suffix(".txt")
                corpus.write_text(" ".join(words), "utf-8")
                shape = {"dim": 300, "bucket": 2_000_000, "minn": 3, "maxn": 6, "minCount": 1}
                # Its threads each fill a tenth of the table, so fewer would leave it unset.
                effort = {"epoch": 1, "ws": 1, "neg": 1, "thread": 11, "verbose": 0}
                model = fasttext.train_unsupervised(str(corpus), **shape, **effort)
                model.save_model(str(draft))
        return fasttext.load_model(str(path))
