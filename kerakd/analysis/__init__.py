"""Scores and reports, computed from an exported encoder and saved arrays."""
