"""The rules of a simulation. They are pure: no I/O, clock, threads or ambient randomness."""
