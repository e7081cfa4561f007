"""Compiles ink to a story graph. Nothing of ink is left to run at play time."""
