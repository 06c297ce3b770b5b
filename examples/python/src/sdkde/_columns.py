"""The names of a data frame's columns, so that an estimate does not mix them up."""

import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from ._errors import refusal

Names: TypeAlias = tuple[str, ...] | None
Column: TypeAlias = int | np.integer[Any] | str


def _as_names(labels: Iterable[object]) -> Names:
    """Labels count as names if they are distinct strings."""
    listed = list(labels)
    names = tuple(label for label in listed if isinstance(label, str))
    return names if names and len(set(names)) == len(listed) else None


def names_of(table: object) -> Names:
    """A data frame's names. Anything else has none."""
    return _as_names(getattr(table, "columns", ()))


def _select(data: Any, present: Names, wanted: Names) -> Any:
    if present is None or wanted is None or present == wanted:
        return data
    if missing := [name for name in wanted if name not in present]:
        raise refusal(f"the columns {missing} are missing; the estimate has {list(wanted)}")
    return data[list(wanted)]


def table_in_order(table: Any, names: Names) -> Any:
    """These columns of a frame that has names. Anything else is taken by position."""
    return _select(table, names_of(table), names) if names else table


def point_in_order(point: Any, names: Names) -> Any:
    """The same for one point, which may be a frame's row."""
    if names and hasattr(point, "iloc") and point.ndim == 1:
        return _select(point, _as_names(point.index), names)
    return table_in_order(point, names)


def position_of(column: Column, names: Names) -> int:
    """The number of a column that is given by its number or its name."""
    if not isinstance(column, str):
        return operator.index(column)
    if names is None or column not in names:
        known = f"the names are {list(names)}" if names else "give its number, counted from 0"
        raise refusal(f"no column is named {column!r}; {known}")
    return names.index(column)


def positions_of(columns: Column | Iterable[Column], names: Names) -> list[int]:
    """The numbers of one column or several."""
    listed = [columns] if isinstance(columns, str) or not isinstance(columns, Iterable) else columns
    return [position_of(column, names) for column in listed]
