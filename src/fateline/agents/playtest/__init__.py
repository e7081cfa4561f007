"""Many seeded games of any kind, played through the engine's moves and verdicts alone."""
