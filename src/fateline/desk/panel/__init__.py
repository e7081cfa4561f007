"""The author's panel of `serve --watch`, with no transport."""
