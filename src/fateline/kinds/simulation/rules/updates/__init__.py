"""Moving a game in progress to other content."""
