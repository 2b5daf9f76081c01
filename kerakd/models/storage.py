"""Saving and opening `.keras` files."""

import zipfile
from pathlib import Path

import keras

from kerakd.base.errors import InputError
from kerakd.base.files import atomic
from kerakd.models.student import Student


def save_model(model: keras.Model, path: Path) -> None:
    """Writes a `.keras` file atomically."""
    with atomic(path) as draft:
        model.save(draft)


def load_model(path: Path) -> keras.Model:
    """Opens a `.keras` file in Keras's safe mode, which runs no code from it."""
    with path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise InputError(f"{path} is not a whole .keras file. Copy or train it again.")
    try:
        return keras.saving.load_model(path.resolve(), compile=False, safe_mode=True)
    except (KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile) as error:
        reason = str(error).strip().splitlines()[0][:120]
        raise InputError(f"{path} is not a model that kerakd can open: {reason}") from None


def load_student(path: Path) -> Student:
    """Opens a `student.keras`, or the one in a run folder."""
    model = load_model(path / "student.keras" if path.is_dir() else path)
    if not isinstance(model, Student):
        raise InputError(f"{path} holds a model named {model.name}, not a student.")
    return model
