"""Keras layers and losses."""
