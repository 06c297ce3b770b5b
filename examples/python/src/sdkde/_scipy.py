"""SciPy's interface to an estimate."""

from collections.abc import Callable, Sequence
from copy import copy
from numbers import Real
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_floats
from ._bandwidths import Scott
from ._columns import positions_of
from ._density import Density
from ._errors import refusal
from ._estimator import KDE, SDKDE
from ._sample import make_sample
from ._scores import ScoreChoice
from ._seeds import Seed

BandwidthMethod: TypeAlias = str | float | Callable[[Any], float] | None


class gaussian_kde:
    """Stands in for `scipy.stats.gaussian_kde`, and by default gives its numbers.

    As in SciPy, a point is a column. Pass `bw_method="auto", score="auto"` for sdkde's own
    defaults.

    Args:
        dataset: A (d, n) array, or a flat one in 1-D.
        bw_method: What multiplies the sample's standard deviations to give the kernel's: "scott"
            (the default), "silverman", a number, or a function of this object. "auto" is the
            automatic method, which has no such factor.
        weights: One for each point.
        score: As for `SDKDE`, so a function of yours gets a point in each row.
        tolerance, threads: As for `SDKDE`. A tolerance of 0 sums in full, as SciPy does.

    Attributes:
        dataset, d, n: The sample and its shape.
        weights, neff: The weights, which sum to 1, and Kish's effective size.
        factor: What `bw_method` came to, or None if it is "auto".
        density: The `Density` behind this object, which has more queries.
    """

    density: Density
    factor: float | None

    def __init__(
        self,
        dataset: ArrayLike,
        bw_method: BandwidthMethod = None,
        weights: ArrayLike | None = None,
        *,
        score: ScoreChoice = None,
        tolerance: float | None = None,
        threads: int = 0,
    ) -> None:
        self.dataset = np.atleast_2d(as_floats(dataset, "dataset"))
        if self.dataset.ndim > 2 or self.dataset.shape[0] > self.dataset.shape[1]:
            raise refusal(
                f"`dataset` has the shape {self.dataset.shape}; put a point in each column, "
                "and give at least as many points as dimensions"
            )
        self.d, self.n = self.dataset.shape
        sample = make_sample(self.dataset.T, weights)
        self.weights = sample.weights()
        self.neff = sample.effective_size()
        self._score = score
        self._tolerance = tolerance
        self._threads = threads
        self._method: BandwidthMethod = "scott"
        self.set_bandwidth(bw_method)

    @property
    def covariance(self) -> Floats:
        """The kernel's covariance. Under "auto" it is a typical one."""
        return self.density.bandwidth().matrix()

    @property
    def inv_cov(self) -> Floats:
        """The inverse of `covariance`."""
        return np.asarray(np.linalg.inv(self.covariance), np.float64)

    def scotts_factor(self) -> float:
        """neff ** (-1 / (d + 4))."""
        return self.neff ** (-1 / (self.d + 4))

    def silverman_factor(self) -> float:
        """(neff (d + 2) / 4) ** (-1 / (d + 4))."""
        return (self.neff * (self.d + 2) / 4) ** (-1 / (self.d + 4))

    def covariance_factor(self) -> float | None:
        """The factor that `bw_method` asks for. A subclass may override it."""
        match self._method:
            case "auto":
                return None
            case "scott":
                return self.scotts_factor()
            case "silverman":
                return self.silverman_factor()
            case method if callable(method):
                return float(method(self))
            case method if isinstance(method, Real):
                return float(method)
        raise refusal(
            f"`bw_method` is {self._method!r}; "
            "pass 'scott', 'silverman', 'auto', a number or a function"
        )

    def set_bandwidth(self, bw_method: BandwidthMethod = None) -> None:
        """Fits again with another `bw_method`. None keeps the present one."""
        trial = copy(self)  # so that a refusal leaves this object as it was
        trial._method = self._method if bw_method is None else bw_method
        factor = trial.covariance_factor()
        self.density = SDKDE(
            self.dataset.T,
            self.weights,
            bandwidth="auto" if factor is None else Scott(factor=factor),
            score=self._score,
            tolerance=self._tolerance,
            threads=self._threads,
        )
        self._method, self.factor = trial._method, factor

    def _rows(self, points: ArrayLike) -> Floats:
        """A point in each row. Above 1-D, d numbers are one point."""
        array = as_floats(points, "points")
        if array.ndim == 2 and len(array) == self.d:
            return array.T
        if (array.ndim < 2 and self.d == 1) or array.shape in ((self.d,), (1, self.d)):
            return array.reshape(-1, self.d)
        raise refusal(
            f"`points` has the shape {array.shape} but the dimension is {self.d}; "
            "put a point in each column"
        )

    def evaluate(self, points: ArrayLike) -> Floats:
        """The density at each column of a (d, m) array."""
        rows = self._rows(points)
        return np.array([self.density.pdf_at(rows)]) if len(rows) == 1 else self.density.pdf(rows)

    __call__ = evaluate

    def pdf(self, x: ArrayLike) -> Floats:
        """The same as `evaluate`."""
        return self.evaluate(x)

    def logpdf(self, x: ArrayLike) -> Floats:
        """The logarithm of `evaluate`, which is right at any distance from the data."""
        rows = self._rows(x)
        if len(rows) == 1:
            return np.array([self.density.log_pdf_at(rows)])
        return self.density.log_pdf(rows)

    def resample(self, size: int | None = None, seed: Seed = None) -> Floats:
        """A (d, size) array of draws, `neff` of them unless told. They differ from SciPy's."""
        return self.density.draw(int(self.neff) if size is None else size, seed).T

    def integrate_box_1d(self, low: float, high: float) -> float:
        """In 1-D, the integral from `low` to `high`."""
        below, above = self.density.cdf([low, high])
        return float(above - below)

    def integrate_box(
        self,
        low_bounds: ArrayLike,
        high_bounds: ArrayLike,
        maxpts: int | None = None,
        *,
        rng: Seed = None,
    ) -> float:
        """The mass in a box, as accurate as `Density.probability`.

        The answer is the same on every call, so `maxpts` and `rng` are not used.
        """
        return self.density.probability(low_bounds, high_bounds)

    def integrate_gaussian(self, mean: ArrayLike, cov: ArrayLike) -> float:
        """The integral of the estimate times the normal density of this mean and covariance."""
        covariance = np.atleast_2d(as_floats(cov, "cov"))
        return self._widened_by(covariance, "cov").pdf_at(mean)

    def integrate_kde(self, other: "gaussian_kde") -> float:
        """The integral of the product of two estimates."""
        widened = self._widened_by(other.covariance, "other.covariance")
        return float(other.weights @ widened.pdf(other._centres()))

    def _centres(self) -> Floats:
        if self.factor is None:
            raise refusal("the integral of a product needs one bandwidth, so not bw_method='auto'")
        return self.density.shifted_samples()

    def _widened_by(self, covariance: Floats, name: str) -> Density:
        """The estimate convolved with a normal density, which adds to the kernel's covariance."""
        if covariance.shape != (self.d, self.d):
            raise refusal(f"`{name}` has the shape {covariance.shape}; the dimension is {self.d}")
        return KDE(
            self._centres(),
            self.weights,
            bandwidth=self.covariance + covariance,
            tolerance=self._tolerance,
            threads=self._threads,
        )

    def marginal(self, dimensions: int | Sequence[int]) -> Self:
        """The distribution of one axis or several. Negative numbers count from the last."""
        axes = [j + self.d if -self.d <= j < 0 else j for j in positions_of(dimensions, None)]
        marginal = copy(self)
        marginal.density = self.density.marginal(axes)
        marginal.dataset = self.dataset[axes]
        marginal.d = len(axes)
        marginal._method = "auto" if self.factor is None else self.factor
        return marginal

    def __repr__(self) -> str:
        return f"<sdkde.gaussian_kde of {self.n} points in {self.d}-D>"
