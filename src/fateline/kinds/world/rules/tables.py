"""Tables of entities, stored as integer columns with one row for each entity, in ascending order of number."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Stands for "no entity", "no tick" or "no cell" in a column.
NONE = -1


def ints(values: Iterable[object]) -> Ints:
    """An array of 64-bit integers, the type that the rules compute in."""
    return np.array(list(values), dtype=np.int64)


def rows_where(mask: Mask) -> Ints:
    """The positions at which a mask is true."""
    return mask.nonzero()[0]


def count(mask: Mask) -> int:
    """How many entries of a mask are true."""
    return int(np.count_nonzero(mask))


def totals(rows: Ints, amounts: Ints, size: int) -> Ints:
    """Add each amount to its row. `bincount` would do so in floating point."""
    result = np.zeros(size, dtype=np.int64)
    np.add.at(result, rows, amounts)
    return result


class Table:
    """Each annotated attribute of a subclass is a column, and a view into one shared block.

    Write to a column in place. Adding or dropping rows replaces the views, so hold none across either.
    """

    COLUMNS: ClassVar[tuple[str, ...]] = ("number",)
    number: Ints
    extra: Ints  # the columns after the named ones

    def __init_subclass__(cls) -> None:
        cls.COLUMNS = ("number", *cls.__annotations__)

    def __init__(self, block: Ints) -> None:
        self._block = block
        self._resize(block.shape[1])

    @classmethod
    def empty(cls, extra_columns: int = 0) -> Self:
        return cls(np.zeros((len(cls.COLUMNS) + extra_columns, 0), dtype=np.int64))

    @classmethod
    def of(cls, extra: Sequence[Ints] = (), **columns: Sequence[int] | Ints) -> Self:
        """A table with these columns, and zeros in those left out."""
        zeros = [0] * len(columns["number"])
        return cls(np.array([*(columns.get(name, zeros) for name in cls.COLUMNS), *extra], dtype=np.int64))

    def __len__(self) -> int:
        return self._size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and np.array_equal(self._used(), other._used())

    def __reduce__(self) -> tuple[type[Self], tuple[Ints]]:
        # Pickled apart, the columns would no longer be views of the block.
        return type(self), (self._used().copy(),)

    def _used(self) -> Ints:
        return self._block[:, : self._size]

    def _resize(self, size: int) -> None:
        self._size = size
        used = self._used()
        self.__dict__.update(zip(self.COLUMNS, used, strict=False))
        self.extra = used[len(self.COLUMNS) :]

    def copy(self) -> Self:
        return type(self)(self._used().copy())

    def find(self, number: int) -> int:
        """The row of an entity, or NONE."""
        row = int(self.number.searchsorted(number))
        return row if row < self._size and self.number.item(row) == number else NONE

    def append(self, extra: Sequence[int] = (), **values: int) -> int:
        """Add a last row, with zeros in the columns left out, and return its position."""
        row = self._size
        if row == self._block.shape[1]:
            spare = np.zeros((len(self._block), row // 2 + 16), dtype=np.int64)
            self._block = np.concatenate((self._block, spare), axis=1)
        self._block[:, row] = [*(values.get(name, 0) for name in self.COLUMNS), *extra]
        self._resize(row + 1)
        return row

    def insert(self, row: int, **values: int) -> None:
        """Add a row before this one."""
        last = self.append((), **values)
        self._block[:, row : last + 1] = np.roll(self._block[:, row : last + 1], 1, axis=1)

    def keep(self, mask: Mask) -> None:
        """Drop every row where the mask is false."""
        kept = self._used().compress(mask, axis=1)
        self._block[:, : kept.shape[1]] = kept
        self._resize(kept.shape[1])
