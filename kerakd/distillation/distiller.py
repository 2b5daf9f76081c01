"""Fits a student to what its teacher said."""

from typing import Any

import keras

from kerakd.distillation.learner import Learner, from_all_replicas
from kerakd.models.student import Student
from kerakd.parts import losses
from kerakd.parts.candidates import NEAR
from kerakd.parts.tensors import Tensor


class Distiller(Learner):
    """Trains a `Student` on a weighted sum of losses, and reports each that has a weight.

        distiller = Distiller(student, mse=1.0, mi=0.1)
        distiller.compile(optimizer="adam")
        distiller.fit(text.pack(words), teacher.embed(words), epochs=10)

    The teacher is run beforehand, so that any teacher will do and none is saved with the student.
    The labels are its vectors, or a dict with those as `vector` and whatever the losses need.
    `fidelity`, the cosine with the teacher about the student's `mean`, is always reported.

    Args:
        student: The model to train. Words are composed as though its lexicon lacked them.
        mse: The weight of the paper's loss, the squared error of the output.
        cosine: That of one minus `fidelity`.
        hint: That of the squared error between the pooled convolutions and the label `hint`.
        mi: That of InfoNCE, which raises the mutual information with the teacher. Its negatives
            are the rest of the batch, on every replica.
        pick: That of choosing the lexicon row `meant` (0 for none) among the near spellings.
        morph: That of the gate's boundaries against `cuts` (see `examples.cut_labels`).
        hint_dim: The width of `hint`, if it is not the student's: a regressor then bridges them.
        unroll: Whether to unroll the gate's LSTM, which is faster on a CPU.
    """

    def __init__(
        self,
        student: Student,
        mse: float = 1.0,
        cosine: float = 0.0,
        hint: float = 0.0,
        mi: float = 0.0,
        pick: float = 0.0,
        morph: float = 0.0,
        hint_dim: int | None = None,
        unroll: bool = False,
        **kwargs: Any,
    ):
        if pick and not student.lexicon:
            raise ValueError(f"`pick` needs a student with a lexicon; got pick={pick} and none.")
        if bool(morph) != student.morphs:
            raise ValueError(
                f"`morph` must be above 0 exactly when the student has morphs=True; "
                f"got morph={morph} and morphs={student.morphs}."
            )
        given = {"mse": mse, "cosine": cosine, "hint": hint, "mi": mi, "pick": pick, "morph": morph}
        weighted = {name: weight for name, weight in given.items() if weight}
        super().__init__(["loss", *weighted, "fidelity"], **kwargs)
        self.student = student
        self.unroll = unroll
        self.weighted = weighted
        features = sum(student.cnn.filters)
        bridged = hint and hint_dim not in (None, features)
        self.regressor = keras.layers.Dense(hint_dim) if bridged else keras.layers.Identity()
        self.regressor.build((None, features))

    def call(self, codes: Tensor) -> Tensor:
        return self.student(codes)

    def measure(self, data: Any, training: bool) -> dict[str, Tensor]:
        codes, labels = data
        if not isinstance(labels, dict):
            labels = {"vector": labels}
        out = self.student.analyse(self.student.lookup(codes), training, self.unroll)
        target, vector = self.student.standardise(labels["vector"]), out["vector"]
        distance = losses.cosine_distance(target, vector)
        terms = {
            "mse": lambda: losses.squared_error(target, vector),
            "cosine": lambda: distance,
            "hint": lambda: losses.squared_error(labels["hint"], self.regressor(out["pooled"])),
            "mi": lambda: losses.info_nce(target, vector, from_all_replicas(target)),
            "pick": lambda: losses.pick_loss(labels["meant"], out["rows"][:, :NEAR], out["logits"]),
            "morph": lambda: losses.boundary_loss(labels["cuts"], out["boundary_logits"][:, 1:-1]),
        }
        measured = {name: terms[name]() for name in self.weighted}
        loss = sum(weight * measured[name] for name, weight in self.weighted.items())
        return {"loss": loss, **measured, "fidelity": 1.0 - distance}
