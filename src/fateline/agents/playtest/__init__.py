"""Playtests: many seeded games by automatic players, summed up for the author."""
