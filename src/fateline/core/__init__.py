"""The pure core: values in, values out. Nothing here reads a clock, a file or ambient randomness."""
