"""The JSON that clients send and receive, and the catalog of routes. A class docstring here is in the OpenAPI text."""
