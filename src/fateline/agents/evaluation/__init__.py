"""Compares minds: each plays each game with the same seeds, and a report sums up the results."""
