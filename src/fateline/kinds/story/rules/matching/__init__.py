"""Finds which part of an edited story each part of an earlier one became. Builds and updates both use it."""
