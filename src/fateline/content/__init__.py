"""Portable documents: reading them, validating them and holding them for an engine."""
