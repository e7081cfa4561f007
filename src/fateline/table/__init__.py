"""The running service. It opens nothing: sessions, the store and time are handed to it."""
