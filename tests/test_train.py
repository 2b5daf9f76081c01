"""The train command, in real processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from kerakd import train
from kerakd.base.errors import InputError
from kerakd.models.char_teacher import CharTeacher

COMMAND = [sys.executable, "-m", "kerakd.train"]


@pytest.fixture(scope="module")
def jobs(table, tmp_path_factory):
    """The flags of a small run of each job. The words are short, so that one width is traced."""
    folder, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    words = [word for word in table[0] if len(word) <= 6][:300]
    (folder / "words.txt").write_text("\n".join(words), "utf-8")
    lines = (" ".join(words[at : at + 6]) for at in rng.integers(10, 40, 400))
    (folder / "text.txt").write_text("\n".join(lines), "utf-8")
    teacher = f"--job=teacher --corpus={folder}/text.txt --window=5 --batch_size=4"
    teacher += " --filters=20,40,60 --lstm_units=64"
    student = (
        f"--words={folder}/words.txt --nolexicon --gate_units=4 --dim=8 --widths= --typo_share=0"
        " --extra_words=0 --batch_size=8 --hint_weight=1 --filters=4,4"
    )
    both = ["--epochs=3", "--checkpoint_seconds=0"]
    return {"teacher": [*teacher.split(), *both], "student": [*student.split(), *both]}


def start(flags, folder, **environment):
    return subprocess.Popen(
        [*COMMAND, *flags, f"--output_dir={folder}"],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process, code=0):
    try:
        out, errors = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == code, errors
    return out, errors


def checkpoint(folder):
    with np.load(folder / "checkpoints" / "latest.npz") as arrays:
        weights = np.concatenate([arrays[key].ravel() for key in arrays if key != "progress"])
        return weights, json.loads(str(arrays["progress"]))


def wait_for_step(step, folder, process):
    while not (folder / "checkpoints/latest.npz").exists() or checkpoint(folder)[1]["step"] < step:
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


@pytest.mark.parametrize("job", ["teacher", "student"])
def test_a_run_that_is_killed_and_interrupted_ends_as_an_unbroken_one(jobs, job, tmp_path):
    flags, broken = [*jobs[job], "--dropout=0.2"], tmp_path / "broken"
    finish(start(flags, tmp_path / "whole"))
    for step, sent, code in [(10, signal.SIGKILL, -signal.SIGKILL), (50, signal.SIGINT, 130)]:
        process = start(flags, broken)
        wait_for_step(step, broken, process)
        process.send_signal(sent)
        finish(process, code)
    assert checkpoint(broken)[1]["step"] < checkpoint(tmp_path / "whole")[1]["step"]
    out, _ = finish(start(flags, broken))

    (weights, progress), (expected, unbroken) = checkpoint(broken), checkpoint(tmp_path / "whole")
    np.testing.assert_array_equal(weights, expected)
    assert progress["history"] == unbroken["history"]
    if job == "teacher":
        assert progress["history"][-1]["test"]["perplexity"] < 20  # Counting words gives 30.
        assert "test_perplexity" in out
        assert CharTeacher(str(broken)).embed(["word"]).shape == (1, 120)
    else:
        assert "reflect spelling" in out
        assert len({(run / "encoder.tflite").read_bytes() for run in tmp_path.iterdir()}) == 1


def start_workers(flags, folder):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]}
    tasks = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in range(2)]
    return [start(flags, folder, TF_CONFIG=json.dumps(task)) for task in tasks]


@pytest.mark.parametrize("job", ["teacher", "student"])
def test_two_workers_match_one_even_if_one_is_killed(jobs, job, tmp_path):
    flags = [*jobs[job], "--dropout=0", "--epochs=1"]
    flags += ["--learning_rate=0.1"] if job == "teacher" else ["--learning_rate=0.001"]
    finish(start(flags, tmp_path / "one"))
    chief, other = start_workers(flags, tmp_path / "two")
    try:
        wait_for_step(3, tmp_path / "two", chief)
    finally:
        other.kill()
    assert "Lost touch with a worker" in finish(chief, 1)[1]
    outputs = [finish(worker)[0] for worker in start_workers(flags, tmp_path / "two")]
    assert [bool(out) for out in outputs] == [True, False]
    np.testing.assert_allclose(*(checkpoint(tmp_path / n)[0] for n in ("one", "two")), atol=1e-5)


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(jobs, tmp_path):
    flags = [*jobs["teacher"], "--learning_rate=1e37", "--clip_norm=0"]
    _, errors = finish(start(flags, tmp_path), 1)
    assert "stopped being finite" in errors.splitlines()[-1]
    assert np.isfinite(checkpoint(tmp_path)[0]).all()
    assert not (tmp_path / "teacher.keras").exists()


@pytest.mark.parametrize("flag", ["--teacher=missing.txt", "--words=missing.txt", "--epochs=x"])
def test_bad_input_gets_one_line_and_leaves_nothing(flag, tmp_path):
    out, errors = finish(start(["--preset=student", flag], tmp_path / "run"), 1)
    assert (out, len(errors.splitlines())) == ("", 1), errors
    assert errors.startswith("error: ")
    assert not any(tmp_path.iterdir())


def test_a_size_that_leaves_no_room_is_refused_before_training(jobs, tmp_path):
    with pytest.raises(InputError, match="--size_mb leaves room for 0 words"):
        train.main([jobs["student"][0], "--size_mb=0.1", f"--output_dir={tmp_path}"])
