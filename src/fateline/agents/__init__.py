"""What automatic players share, whether they are playtest players, minds or learners."""
