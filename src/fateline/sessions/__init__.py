"""The thirteen operations through which every client plays, and the ports under them."""
