"""The game host: it starts automated players on games, and knows at all times which may still be running."""
