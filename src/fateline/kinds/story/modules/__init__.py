"""Stories that include other stories."""
