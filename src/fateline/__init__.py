"""Fateline."""
