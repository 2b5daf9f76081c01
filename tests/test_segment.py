import dataclasses
import json
import subprocess
import sys

import pytest

import kerakd
from kerakd import segment
from kerakd.base.errors import InputError

COMMAND = [sys.executable, "-m", "kerakd.segment"]


def test_each_format_gives_one_line_a_word(capfd):
    for form in ("flat", "tree", "json"):
        segment.main([f"--format={form}", "uneventfully"])
    flat, tree, line = capfd.readouterr().out.splitlines()
    assert flat == "un event ful ly"
    assert tree == "[[un [event ful]] ly]"
    assert json.loads(line)["tree"] == [["un", ["event", "ful"]], "ly"]


def test_lines_line_up_with_those_of_a_file_or_standard_input(tmp_path, capfd):
    saved = "\ufeffeventful\r\n\r\n Walking \r\nя".encode()
    (tmp_path / "words.txt").write_bytes(saved)
    segment.main([f"--input={tmp_path}/words.txt"])
    piped = subprocess.run(COMMAND, input=saved, capture_output=True, check=True).stdout.decode()
    assert capfd.readouterr().out == piped == "event ful\n\nWalk ing\nя\n"


@pytest.mark.parametrize("form", ["flat", "tree", "json"])
def test_a_line_break_inside_a_word_adds_no_line(form, capfd):
    segment.main([f"--format={form}", "two\nlines"])
    assert capfd.readouterr().out.count("\n") == 1


@pytest.mark.parametrize("form", ["flat", "tree", "json"])
def test_a_model_without_morphs_says_so_in_every_format(form, monkeypatch):
    encoder = kerakd.load()
    encoder.metadata = dataclasses.replace(encoder.metadata, has_morphs=False)
    monkeypatch.setattr(kerakd, "load", lambda path: encoder)
    with pytest.raises(InputError, match="--morph_weight"):
        segment.main([f"--format={form}", "eventful"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input=words.txt", "cat"], "not both"),
        (["--format=xml", "cat"], "one of flat, tree, json"),
        (["caf\udce9"], "must be UTF-8"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        segment.main(arguments)


def test_help_loads_no_numerical_library():
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "--format=flat" in result.stdout
    assert "numpy" not in result.stderr
