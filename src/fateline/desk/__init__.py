"""What an author's tools share: the editor's language server, and the panel of `serve --watch`."""
