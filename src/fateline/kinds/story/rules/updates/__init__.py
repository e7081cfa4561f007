"""What updates of graphs and of programs share: making a game's moves again, and judging what comes of it."""
