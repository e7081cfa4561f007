"""What automatic players need of a world."""
