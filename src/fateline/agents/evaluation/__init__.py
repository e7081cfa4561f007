"""Minds by games by seeds: playing them, and what the results show."""
