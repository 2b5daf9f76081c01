"""Files that earlier releases wrote must keep opening. Never regenerate one that is committed."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import kerakd
from kerakd import export, report
from kerakd.base import text
from kerakd.base.arrays import cosines
from kerakd.models.char_teacher import CharTeacher
from kerakd.models.storage import load_student


@pytest.fixture(params=sorted((Path(__file__).parent / "fixtures").iterdir()), ids=lambda p: p.name)
def stored(request, tmp_path):
    """A copy of a release's files, and the words and vectors that it gave."""
    folder = shutil.copytree(request.param, tmp_path / "stored")
    return folder, json.loads((folder / "expected.json").read_bytes())


def test_an_encoder_gives_the_same_vectors(stored):
    folder, expected = stored
    found = kerakd.load(folder / "run").embed(expected["words"])
    np.testing.assert_allclose(found, expected["student"], atol=1e-3)


def test_the_keras_files_give_the_same_vectors(stored):
    folder, expected = stored
    found = load_student(folder / "run")(text.pack(expected["words"]))
    np.testing.assert_allclose(found, expected["student"], atol=1e-3)
    found = CharTeacher(str(folder / "teacher.keras")).embed(expected["words"])
    np.testing.assert_allclose(found, expected["teacher"], atol=1e-3)


def test_a_run_folder_exports_and_reports(stored):
    folder, expected = stored
    report.main([f"--run={folder}/run"])
    assert (folder / "run" / "report.html").exists()
    export.main([f"--run={folder}/run", f"--output={folder}/again.tflite"])
    found = kerakd.load(folder / "again.tflite").embed(expected["words"])
    assert cosines(found, np.array(expected["student"])).min() > 0.999
