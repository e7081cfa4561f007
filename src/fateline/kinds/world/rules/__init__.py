"""The rules of a world. They are pure: no I/O, clock, threads or ambient randomness."""
