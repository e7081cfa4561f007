"""Authored curves, evaluated for many guests at once."""

from collections.abc import Sequence

import numpy as np

from fateline.kinds.world.rules.content import Curve, Point
from fateline.kinds.world.rules.limits import METER
from fateline.kinds.world.rules.tables import Ints, ints

FLAT = Curve("step", (Point(0, 0),))

# Wider than any curve, so that the points of all curves sort into one array.
_KEY_STRIDE = 4 * METER
_LARGEST_TABLE = 2**18


class CurveBank:
    """Many curves, each picked by its position. If their range is small, every output is computed in advance."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        keys, starts, bases, rises, runs, firsts, lasts = [], [], [], [], [], [], []
        for position, curve in enumerate(curves):
            points = sorted(curve.points, key=lambda point: point.input)
            firsts.append(points[0].input)
            lasts.append(points[-1].input)
            for point, following in zip(points, [*points[1:], points[-1]], strict=True):
                keys.append(position * _KEY_STRIDE + point.input)
                starts.append(point.input)
                bases.append(point.output)
                rises.append(following.output - point.output if curve.interpolation == "linear" else 0)
                runs.append(max(1, following.input - point.input))
        self._keys, self._starts, self._bases = ints(keys), ints(starts), ints(bases)
        self._rises, self._runs = ints(rises), ints(runs)
        self._firsts, self._lasts = ints(firsts), ints(lasts)

        self._lowest, self._highest = min(firsts, default=0), max(lasts, default=0)
        self._span = self._highest - self._lowest + 1
        self._table = None
        if self._span * len(curves) <= _LARGEST_TABLE:
            inputs = np.arange(self._lowest, self._highest + 1, dtype=np.int64)
            self._table = self._interpolate(np.arange(len(curves), dtype=np.int64)[:, None], inputs).ravel()

    def __call__(self, curves: Ints, inputs: Ints) -> Ints:
        """The output of each curve at each input. The two arrays broadcast."""
        if self._table is None:
            return self._interpolate(curves, inputs)
        inside = np.minimum(np.maximum(inputs, self._lowest), self._highest)
        outputs: Ints = self._table.take(curves * self._span + (inside - self._lowest))
        return outputs

    def _interpolate(self, curves: Ints, inputs: Ints) -> Ints:
        inside = np.clip(inputs, self._firsts[curves], self._lasts[curves])
        segment = self._keys.searchsorted(curves * _KEY_STRIDE + inside, side="right") - 1
        climb, run = self._rises[segment] * (inside - self._starts[segment]), self._runs[segment]
        # Halves round away from zero.
        outputs: Ints = self._bases[segment] + np.sign(climb) * ((2 * np.abs(climb) + run) // (2 * run))
        return outputs
