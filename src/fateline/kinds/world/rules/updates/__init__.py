"""Moving a world in progress to other content."""
