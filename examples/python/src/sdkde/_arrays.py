"""Turns what callers pass into arrays of doubles. The library checks the values."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import refusal

Floats: TypeAlias = NDArray[np.float64]


def as_floats(values: ArrayLike, name: str) -> Floats:
    """An array of any shape. An array of doubles is not copied, whatever its strides."""
    if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.aligned:
        return values
    try:
        return _converted(values)
    except (TypeError, ValueError) as error:
        raise refusal(f"`{name}` must be an array of real numbers ({error})") from error


def _converted(values: Any) -> Floats:
    """Masked and missing values become NaN, so that the library refuses them and says where."""
    array = np.asarray(values)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"its type is {array.dtype}")
    if array.dtype.kind == "O" and hasattr(values, "isna"):
        array = np.where(values.isna(), np.nan, array)
    array = array.astype(np.float64, copy=not array.flags.aligned)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array


def as_points(values: ArrayLike, name: str) -> Floats:
    """A point in each row. A number or a flat array is points in 1-D."""
    array = as_floats(values, name)
    if array.ndim > 2:
        raise refusal(f"`{name}` has the shape {array.shape}; put a point in each row of a matrix")
    return array if array.ndim == 2 else array.reshape(-1, 1)


def as_vector(values: ArrayLike, name: str) -> Floats:
    """A flat array, from a number, a row or a column."""
    array = as_floats(values, name)
    if array.ndim > 1 and array.size != max(array.shape):
        raise refusal(f"`{name}` has the shape {array.shape}; pass a vector")
    return array.ravel()


def as_spread(values: ArrayLike, name: str) -> float | Floats:
    """One standard deviation, one for each axis, or a covariance matrix."""
    array = as_floats(values, name)
    if array.ndim > 2:
        raise refusal(f"`{name}` has the shape {array.shape}; pass a number, a vector or a matrix")
    return float(array) if array.ndim == 0 else array
