"""Readers for the files that users bring: vectors, word lists and test sets."""
