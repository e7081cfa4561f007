"""The stored form of a world."""
