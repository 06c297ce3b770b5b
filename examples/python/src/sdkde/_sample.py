"""Gathers points, weights and a support into the library's sample."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from numpy.typing import ArrayLike

from ._arrays import as_points, as_vector
from ._columns import Names, position_of
from ._core import Axis, Sample
from ._errors import refusal

Support: TypeAlias = (
    Axis | Sequence[Axis] | Mapping[str, Axis] | Mapping[int, Axis] | Mapping[str | int, Axis]
)


def make_sample(
    x: ArrayLike,
    weights: ArrayLike | None = None,
    log_weights: ArrayLike | None = None,
    effective_size: float | None = None,
    support: Support | None = None,
    names: Names = None,
) -> Sample:
    """`SDKDE` describes the arguments."""
    points = as_points(x, "sample")
    if weights is not None and log_weights is not None:
        raise refusal("pass `weights` or `log_weights`, not both")
    if weights is not None:
        sample = Sample.from_weights(points, as_vector(weights, "weights"))
    elif log_weights is not None:
        sample = Sample.from_log_weights(points, as_vector(log_weights, "log_weights"))
    else:
        sample = Sample.of(points)
    if effective_size is not None:
        sample = sample.with_effective_size(effective_size)
    if support is not None:
        sample = sample.with_support(_axes_of(support, points.shape[1], names))
    return sample


def _axes_of(support: Support, dimension: int, names: Names) -> list[Axis]:
    if isinstance(support, Mapping):
        given = {position_of(column, names): axis for column, axis in support.items()}
        if strays := [column for column in given if not 0 <= column < dimension]:
            raise refusal(f"`support` has column {strays[0]}; they run from 0 to {dimension - 1}")
        axes = [given.get(column, Axis.real()) for column in range(dimension)]
    else:
        axes = [support] * dimension if isinstance(support, Axis) else list(support)
    if not all(isinstance(axis, Axis) for axis in axes):
        raise refusal(f"`support` is {support!r}; pass axes, such as Axis.bounded(0, 1)")
    return axes
