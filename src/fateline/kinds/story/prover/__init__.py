"""Tier 3: what can and cannot happen in a story. No runtime path imports this package."""
