"""The static web build: a folder that plays one game in a browser, with no server."""
