"""The story machine: the program that ink compiles to, and its player."""
