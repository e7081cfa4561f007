"""What an update changes, and whom it affects."""
