"""Seeded picking, for the writers of random stories."""

import random


class Dice:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def one(self, *options):
        """One of the options, called if it can be. An option may come as (weight, option)."""
        pairs = [each if isinstance(each, tuple) else (1, each) for each in options]
        [option] = self.random.choices([pair[1] for pair in pairs], [pair[0] for pair in pairs])
        return option() if callable(option) else option

    def some(self, low, high, make):
        return [make() for _ in range(self.random.randint(low, high))]
