"""The Android host on a desktop JVM, with its calls to the graph answered by Python's LiteRT."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from kerakd.analysis.golden import TEXTS, WORDS

HOST = Path(__file__).parents[2] / "export" / "android" / "kerakd"
ANDROID_JSON = Path("/usr/share/java/json-android.jar")
QUERY = "notifications for a quik dog"


@pytest.fixture(scope="module")
def java(require, tmp_path_factory):
    """The command that runs Answers.java. The host must compile as Java 8, as apps do."""
    require(shutil.which("javac"), "A JDK")
    require(ANDROID_JSON.exists(), "Android's org.json")
    classes = tmp_path_factory.mktemp("classes")
    path = ["-cp", f"{ANDROID_JSON}:{classes}"]
    javac = ["javac", "-J-XX:TieredStopAtLevel=1", *path, "-d", classes]
    portable = [file for file in HOST.glob("*.java") if file.name != "AssetEncoder.java"]
    subprocess.run([*javac, "--release", "8", *portable], check=True)
    subprocess.run([*javac, Path(__file__).with_name("Answers.java")], check=True)
    # In Turkish, a stray toLowerCase or format would show.
    return ["java", "-XX:TieredStopAtLevel=1", "-Duser.language=tr", *path, "Answers"]


def answer(java, model, words):
    interpreter = Interpreter(str(model))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*java, model], **pipes) as process:
        reply = {"words": words, "texts": TEXTS, "query": QUERY}
        while True:
            print(json.dumps(reply), file=process.stdin, flush=True)
            message = json.loads(process.stdout.readline())
            if "signature" not in message:
                return message
            runner = interpreter.get_signature_runner(message["signature"])
            codes = np.int32([message["codes"]])
            assert codes.shape == tuple(runner.get_input_details()["codes"]["shape"])
            reply = {name: out.ravel().tolist() for name, out in runner(codes=codes).items()}


def test_the_jvm_gives_the_golden_answers_and_searches_as_numpy_does(java, subject):
    answers = answer(java, subject.encoder.path, WORDS)
    subject.check(answers, "codes split vector suggestion morphs", "JVM")
    subject.check_search(QUERY, answers["hits"])
    assert answers["blank hits"] == 0


def test_words_of_every_length_are_cut_where_python_cuts_them(java, english):
    words = [("rethinkingunkindness" * 5)[:length] for length in range(28, 84)]
    answers = answer(java, english.path, words)
    assert [case["morphs"] for case in answers["words"]] == english.segment(words)


def test_a_newer_format_and_another_kind_of_file_are_refused(java, newer_model):
    messages = {newer_model: "format version 9, and this host reads up to 1", ANDROID_JSON: "not a"}
    for path, message in messages.items():
        result = subprocess.run([*java, path], input="", capture_output=True, text=True)
        assert message in result.stderr
