"""How many words a story has, and how many a player reads."""
