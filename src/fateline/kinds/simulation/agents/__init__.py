"""What automatic players need of a simulation."""
