"""The web client's shell: the shelf, the table and all else that is the same for every kind of game."""
