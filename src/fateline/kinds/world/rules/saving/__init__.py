"""A world as it is stored, and how a stored one is fitted to other content."""
