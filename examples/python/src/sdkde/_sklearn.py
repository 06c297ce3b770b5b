"""scikit-learn's interface to an estimate."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats
from ._bandwidths import BandwidthChoice
from ._core import Axis
from ._estimator import SDKDE
from ._scores import ScoreChoice
from ._seeds import Seed

try:
    from sklearn.base import BaseEstimator, DensityMixin
    from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("sdkde.KernelDensity needs scikit-learn 1.6 or later") from error


class KernelDensity(DensityMixin, BaseEstimator):
    """`SDKDE` as a scikit-learn estimator, for pipelines and searches.

    Args:
        bandwidth, kernel, support, tolerance, threads: As for `SDKDE`.
        score_estimator: `SDKDE`'s `score`, whose name scikit-learn keeps for the log-likelihood.

    Attributes:
        density_: The fitted `SDKDE`, which has more queries.
        n_features_in_, feature_names_in_: The sample's columns.
    """

    def __init__(
        self,
        *,
        bandwidth: BandwidthChoice = "auto",
        kernel: str = "gaussian",
        score_estimator: ScoreChoice = "auto",
        support: Axis | Sequence[Axis] | dict[int, Axis] | None = None,
        tolerance: float | None = None,
        threads: int = 0,
    ) -> None:
        self.bandwidth = bandwidth
        self.kernel = kernel
        self.score_estimator = score_estimator
        self.support = support
        self.tolerance = tolerance
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fits the density of X's rows, of which there must be two. `y` is not used."""
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.density_ = SDKDE(
            rows,
            None if sample_weight is None else _check_sample_weight(sample_weight, rows),
            support=self.support,
            kernel=self.kernel,
            bandwidth=self.bandwidth,
            score=self.score_estimator,
            tolerance=self.tolerance,
            threads=self.threads,
        )
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """The log-density at each row."""
        check_is_fitted(self)
        return self.density_.log_pdf(validate_data(self, X, dtype=np.float64, reset=False))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The log-likelihood of all the rows, which a search maximises. `y` is not used."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Floats:
        """Independent draws, a row each."""
        check_is_fitted(self)
        return self.density_.draw(n_samples, random_state)
