"""What the play service keeps, and the contract of the store that keeps it."""
