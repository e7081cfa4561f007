"""The needs, attributes and levels of education that every simulation has."""

from typing import Literal, TypeAlias, get_args

Need: TypeAlias = Literal["health", "energy", "happiness", "stress", "satiety"]
Level: TypeAlias = Literal["none", "school", "certificate", "diploma", "degree", "postgraduate"]

NEEDS: tuple[str, ...] = get_args(Need)
LEVELS: tuple[Level, ...] = get_args(Level)
ATTRIBUTES = ("intelligence", "discipline", "charisma", "creativity", "resilience", "wisdom", "luck")
