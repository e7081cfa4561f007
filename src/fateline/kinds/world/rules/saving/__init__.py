"""The stored form of a world, and its migration to other content."""
