"""Automatic players: playtests, minds and their evaluation, and the encodings that Gymnasium uses.

All of them see a game through an `Observation`. All that they know of a kind comes from its `AgentSupport`.
"""
