"""Runs an exported encoder on LiteRT, without TensorFlow."""
