"""Any campaign as a Gymnasium environment. Importing this registers `fateline/Game-v0`."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    if error.name != "gymnasium":
        raise
    raise ModuleNotFoundError(
        'fateline.gym needs Gymnasium. Add the extra: pip install "fateline[gym]"', name=error.name
    ) from None

from fateline.gym.environment import GameEnv

__all__ = ["GameEnv"]

gymnasium.register("fateline/Game-v0", entry_point="fateline.gym:GameEnv")
