"""The game host: it starts automated players on games, and tracks each run until it is proven to have ended."""
