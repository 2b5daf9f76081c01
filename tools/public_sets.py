"""Scores an encoder on the public test sets, kept as tab-separated files in one folder:

similarity/*.tsv                        word, word, rating
misspellings/toefl.tsv, toefl-common.tsv    as typed, as meant; with pool.txt, a word a line
sentences/stsb-dev.tsv                  sentence, sentence, rating
sst2/train.tsv, test.tsv, test-typos-90.tsv     sentence, label
morphs/english.tsv                      word, then each analysis, as un-event-ful
"""

from pathlib import Path

from kerakd.analysis import benchmarks, summary


def similarity(embed, data):
    """Returns the score on each word similarity set, and as `similarity` their mean."""
    paths = sorted(map(str, Path(data, "similarity").glob("*.tsv")))
    return {s.name: s.value for s in summary.similarity_scores(embed, paths, "similarity")}


def sentences(encoder, data):
    paths = [f"{data}/sentences/stsb-dev.tsv"]
    return next(summary.similarity_scores(encoder.embed_text, paths, "sentences")).value


def misspellings(encoder, data, name="toefl"):
    files = [f"{data}/misspellings/{name}.tsv"], f"{data}/misspellings/pool.txt"
    return next(summary.misspelling_scores(encoder, *files)).value


def morphs(encoder, data):
    return next(summary.morph_scores(encoder.segment, [f"{data}/morphs/english.tsv"])).value


def sentiment(encoder, data):
    """Returns the SST-2 accuracy on clean sentences, and on ones with typos."""

    def read(name):
        lines = Path(data, "sst2", f"{name}.tsv").read_text("utf-8").splitlines()
        return [(text, int(label)) for text, label in (line.split("\t") for line in lines)]

    tests = [read("test"), read("test-typos-90")]
    return benchmarks.sentiment_accuracies(encoder.embed, read("train"), tests)
