"""A fitted density and its queries. Each converts its arguments and makes one call to C++."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, as_points, as_vector
from ._clusters import Clusters
from ._columns import Column, Names, point_in_order, position_of, positions_of, table_in_order
from ._core import Axis, Bandwidth, Diagnostic, Grid, Part, Transform
from ._sample import Support, make_sample
from ._seeds import Seed, seed_bits
from ._settings import Progress, Settings

File: TypeAlias = str | os.PathLike[str] | IO[bytes]


class Density:
    """A fitted density, as `SDKDE`, `load`, `marginal` and `conditional` give it.

    It never changes, and is safe to query from many threads. `points` is an (m, d) array, a list
    or a data frame, or a flat array in 1-D. If the estimate was fitted to a frame, then a frame's
    columns are matched by name, and an axis may be given by its name.
    """

    _estimate: _core.Estimate
    _settings: Settings

    def __init__(self) -> None:
        raise TypeError("a Density comes from SDKDE or load")

    @classmethod
    def _of(cls, estimate: _core.Estimate, settings: Settings) -> Self:
        density = cls.__new__(cls)
        density._estimate = estimate
        density._settings = settings
        return density

    def _points(self, points: ArrayLike) -> Floats:
        return as_points(table_in_order(points, self._settings.names), "points")

    def _point(self, point: ArrayLike, name: str = "point") -> Floats:
        return as_vector(point_in_order(point, self._settings.names), name)

    # What was fitted

    def size(self) -> int:
        """The number of rows in the sample."""
        return self._estimate.size()

    def dimension(self) -> int:
        """The number of axes."""
        return self._estimate.dimension()

    def names(self) -> Names:
        """The columns' names if the sample was a data frame that has some, and otherwise None."""
        return self._settings.names

    def effective_size(self) -> float:
        """How many independent rows the sample is worth: Kish's size, or the one that was given."""
        return self._estimate.effective_size()

    def weights(self) -> Floats:
        """The rows' weights, which sum to 1."""
        return self._estimate.weights()

    def support(self, axis: Column) -> Axis:
        """Where one column's values can lie."""
        return self._estimate.support(position_of(axis, self.names()))

    def diagnostics(self) -> list[Diagnostic]:
        """Each choice that the fit made, and each fallback that it took."""
        return self._estimate.diagnostics()

    def parts(self) -> list[Part]:
        """The kernel sums that add up to the estimate, in the transformed coordinates."""
        return self._estimate.parts()

    def transform(self, axis: Column) -> Transform:
        """The map from one axis of the data to the coordinate that the parts are in."""
        return self._estimate.transform(position_of(axis, self.names()))

    def bandwidth(self) -> Bandwidth:
        """The kernel's covariance. With several parts or a transform, it is a typical one."""
        return self._estimate.bandwidth()

    def shifted_samples(self) -> Floats:
        """Where each row's kernel is centred, as an (n, d) array."""
        return self._estimate.shifted_samples()

    # The density

    def pdf(self, points: ArrayLike | Grid) -> Floats:
        """The density at each point. Along a discrete axis it is a probability.

        On a grid the first axis runs fastest, so in 2-D `reshape(grid.counts()[::-1])` gives the
        matrix that Matplotlib's `contour` takes.
        """
        if isinstance(points, Grid):
            return self._estimate.pdf_on(points)
        return self._estimate.pdf(self._points(points))

    def log_pdf(self, points: ArrayLike | Grid) -> Floats:
        """The logarithm of `pdf`, which is right at any distance from the data."""
        if isinstance(points, Grid):
            return self._estimate.log_pdf_on(points)
        return self._estimate.log_pdf(self._points(points))

    def score(self, points: ArrayLike) -> Floats:
        """The gradient of `log_pdf`, a row for each point. It is 0 where the density is."""
        return self._estimate.score(self._points(points))

    def pdf_at(self, point: ArrayLike) -> float:
        """`pdf` at one point: d numbers, or a number in 1-D."""
        return self._estimate.pdf_at(self._point(point))

    def log_pdf_at(self, point: ArrayLike) -> float:
        """`log_pdf` at one point."""
        return self._estimate.log_pdf_at(self._point(point))

    def score_at(self, point: ArrayLike) -> Floats:
        """`score` at one point."""
        return self._estimate.score_at(self._point(point))

    def grid(self, points_per_axis: int) -> Grid:
        """A grid over the mass. It leaves out far outliers, up to 0.2% of the weight."""
        return self._estimate.grid(points_per_axis)

    def leave_one_out_log_pdf(self) -> Floats:
        """`log_pdf` at each row of the sample, as if that row had not been in it."""
        return self._estimate.leave_one_out_log_pdf()

    # The distribution

    def mean(self) -> Floats:
        """The estimate's mean, which is the circular mean on a periodic axis."""
        return self._estimate.mean()

    def covariance(self) -> Floats:
        """The estimate's covariance. `bandwidth` gives the kernel's."""
        return self._estimate.covariance()

    def modes(self) -> Floats:
        """The local maxima, a row each and highest first."""
        return self._estimate.modes()

    def draw(self, count: int, seed: Seed = None) -> Floats:
        """Independent draws, as a (count, d) array.

        `seed` is a number, which gives the same draws as in C++, or a NumPy generator. Without
        one, the draws follow from NumPy's global generator.
        """
        return self._estimate.draw(count, seed_bits(seed))

    @overload
    def cdf(self, points: float) -> float: ...
    @overload
    def cdf(self, points: ArrayLike) -> Floats: ...
    def cdf(self, points: ArrayLike) -> float | Floats:
        """In 1-D, the mass up to each point. A number gives a number."""
        masses = self._estimate.cdf(self._points(points))
        return float(masses[0]) if np.isscalar(points) else masses

    @overload
    def quantile(self, probabilities: float) -> float: ...
    @overload
    def quantile(self, probabilities: ArrayLike) -> Floats: ...
    def quantile(self, probabilities: ArrayLike) -> float | Floats:
        """The inverse of `cdf`. A number gives a number."""
        points = self._estimate.quantile(as_vector(probabilities, "probabilities"))
        return float(points[0]) if np.isscalar(probabilities) else points

    def marginal(self, axes: Column | Iterable[Column]) -> "Density":
        """The distribution of one axis, or of several in the order given. Gaussian kernel only."""
        kept = positions_of(axes, self.names())
        return self._on_axes(self._estimate.marginal(kept), kept)

    def conditional(self, axes: Column | Iterable[Column], values: ArrayLike) -> "Density":
        """The distribution of the other axes where these have the values. Gaussian kernel only."""
        given = positions_of(axes, self.names())
        estimate = self._estimate.conditional(given, as_vector(values, "values"))
        return self._on_axes(estimate, [j for j in range(self.dimension()) if j not in given])

    def _on_axes(self, estimate: _core.Estimate, axes: list[int]) -> "Density":
        names = self.names()
        kept = tuple(names[j] for j in axes) if names else None
        return Density._of(estimate, replace(self._settings, names=kept))

    # Questions about it

    def level(self, mass: float) -> float:
        """The density that bounds the smallest region of this mass."""
        return self._estimate.level(mass)

    def log_level(self, mass: float) -> float:
        """The logarithm of `level`. In many dimensions only this is in range."""
        return self._estimate.log_level(mass)

    def intervals(self, mass: float) -> Floats:
        """In 1-D, the smallest region of this mass: a (from, to) in each row, in rising order."""
        return self._estimate.intervals(mass)

    def contours(self, mass: float) -> list[Floats]:
        """In 2-D, the outlines of the smallest region of this mass, each a closed (k, 2) array."""
        return self._estimate.contours(mass)

    def probability(self, lower: ArrayLike, upper: ArrayLike) -> float:
        """The mass in a box, whose corners are included and may be infinite.

        It is right to the tolerance if only one axis has finite ends, and otherwise within 0.002.
        """
        return self._estimate.probability(self._point(lower, "lower"), self._point(upper, "upper"))

    def entropy(self) -> float:
        """The mean of -log p, in nats."""
        return self._estimate.entropy()

    def clusters(self) -> Clusters:
        """The modes that matter, their masses, and a label for any point."""
        return Clusters(self._estimate.clusters(), self._settings)

    def confidence_band(self, points: ArrayLike, confidence: float = 0.95) -> Floats:
        """At each point, a (lower, upper) that holds the true density with about this confidence.

        It costs 24 fits to half the sample. A marginal, a conditional, and an estimate that was
        loaded or unpickled do not know how to fit, so they refuse.
        """
        return self._estimate.confidence_band(self._points(points), confidence)

    def refit(
        self,
        x: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        log_weights: ArrayLike | None = None,
        effective_size: float | None = None,
        support: Support | None = None,
    ) -> Self:
        """An estimate from another sample, with the same kernel, bandwidth rule and score.

        It starts from this fit's choices where it can, which is much faster than a new fit.
        Without a support it takes this one's. It refuses where `confidence_band` does.
        """
        names = self.names()
        rows = table_in_order(x, names)
        sample = make_sample(rows, weights, log_weights, effective_size, support, names)
        return self._of(self._estimate.refit(sample), self._settings)

    # Saving and copying

    def save(self, file: File) -> None:
        """Writes to a path or a binary file, in the format that C++ reads. It holds no names."""
        if isinstance(file, str | os.PathLike):
            Path(file).write_bytes(self._estimate.saved())
        else:
            file.write(self._estimate.saved())

    def __getstate__(self) -> dict[str, Any]:
        settings = replace(self._settings, callbacks=[])
        return {**vars(self), "_estimate": self._estimate.saved(), "_settings": settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        options = self._settings.options(None, None)
        self._estimate = _core.load(state["_estimate"], self._settings.kernel, options)

    # It never changes, so it is its own copy. Unlike a pickle, that can still refit.
    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        names = self.names()
        axes = f"of {', '.join(names)}" if names else f"in {self.dimension()}-D"
        return f"<{type(self).__name__} {axes}: {self.size()} rows, {self._settings.kernel} kernel>"


def kl_divergence(p: Density, q: Density) -> float:
    """The mean of log(p / q) under p, in nats. It is infinite if p has mass where q has none.

    If both have the same names in different orders, the axes are matched by name.
    """
    p_names, q_names = p.names(), q.names()
    if p_names and q_names and p_names != q_names and set(p_names) == set(q_names):
        q = q.marginal(p_names)
    return p._estimate.kl_divergence(q._estimate)


def load(
    file: File,
    *,
    kernel: str = "gaussian",
    tolerance: float | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Density:
    """Reads what `save` wrote, here or in C++, from a path or from all that is left of a file.

    `kernel` must be the one that it was saved with. The tolerance is the saved one unless it is
    given. `SDKDE` describes the options.
    """
    saved = Path(file).read_bytes() if isinstance(file, str | os.PathLike) else file.read()
    settings = Settings(kernel, threads, None)
    return Density._of(_core.load(saved, kernel, settings.options(tolerance, progress)), settings)
