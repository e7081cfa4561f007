"""What automatic players need of a story."""
