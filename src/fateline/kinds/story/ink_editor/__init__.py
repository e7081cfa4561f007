"""What an editor is told of ink. It reads with the build's own parser and scopes, so the two never disagree."""
