"""Replay fixtures: recording a game, playing it again, and comparing the two outcomes."""
