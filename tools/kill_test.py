"""Kills a run at random moments until it finishes, and compares it with an unbroken run.

    python -m tools.kill_test KILLS FLAGS...      # FLAGS are those of kerakd.train

A kill comes at a random time after the process first writes to its folder, so it may land in a
step, a checkpoint or the export. Exits with 1 unless the weights are the same to the bit.
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def start(flags, run):
    command = [sys.executable, "-m", "kerakd.train", "--checkpoint_seconds=0", *flags]
    return subprocess.Popen([*command, f"--output_dir={run}"], stdout=subprocess.DEVNULL)


def wait_until_training(process, run):
    """Every start opens a new TensorBoard log just before its first step."""
    before = set(run.glob("logs/train/*"))
    while process.poll() is None and set(run.glob("logs/train/*")) == before:
        time.sleep(0.01)


def weights(run):
    with np.load(run / "checkpoints" / "latest.npz") as arrays:
        return [arrays[name].tobytes() for name in arrays if name != "progress"]


def main(kills, flags):
    with tempfile.TemporaryDirectory() as folder:
        whole, broken = Path(folder, "whole"), Path(folder, "broken")
        process = start(flags, whole)
        wait_until_training(process, whole)
        began = time.monotonic()
        if process.wait():
            sys.exit("The unbroken run failed.")
        seconds, rng, landed = time.monotonic() - began, random.Random(0), 0
        while landed < kills and not (broken / "metrics.json").exists():
            process = start(flags, broken)
            wait_until_training(process, broken)
            time.sleep(rng.uniform(0, 3 * seconds / kills))
            process.kill()
            if process.wait() > 0:
                sys.exit(f"The run failed to carry on after kill {landed}.")
            landed += process.returncode < 0
            if (checkpoint := broken / "checkpoints" / "latest.npz").exists():
                print(f"Kill {landed}: {str(np.load(checkpoint)['progress']).split(',')[0][1:]}")
        same = not start(flags, broken).wait() and weights(broken) == weights(whole)
    print(f"After {landed} kills the weights are {'the same' if same else 'DIFFERENT'}.")
    sys.exit(not same)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
