"""Bringing a stored game to a program: from another epoch of it, or from the graph that ink used to compile to."""
