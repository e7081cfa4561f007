"""The terminal client. It plays through the session API and holds no rule of any game."""
