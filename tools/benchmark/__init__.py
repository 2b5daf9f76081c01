"""Measures kerakd beside its peers. docs/speed.md has the method and the results."""
