"""The rules of a story. They are pure: no I/O, clock, threads or ambient randomness."""
