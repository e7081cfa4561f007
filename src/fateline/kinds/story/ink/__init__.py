"""Compiles ink to a program."""
