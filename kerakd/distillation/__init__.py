"""Fitting a student to its teacher, and converting it for devices."""
