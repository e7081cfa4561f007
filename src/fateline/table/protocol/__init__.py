"""The JSON that crosses to a client, and the catalog of routes. It needs only msgspec, so it also runs in a browser."""
