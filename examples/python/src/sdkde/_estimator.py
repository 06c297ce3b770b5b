"""The estimators."""

from typing import TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _core
from ._bandwidths import BandwidthChoice, make_selector
from ._columns import names_of
from ._density import Density
from ._sample import Support, make_sample
from ._scores import ScoreChoice, make_score
from ._settings import Progress, Settings


class SDKDE(Density):
    """A score-debiased kernel density estimate. `Density` lists its queries.

    Each row moves a little way up the gradient of the log-density before the kernels are summed,
    which cancels the leading bias of a plain KDE. The defaults need no tuning.

    Args:
        x: The sample, with a point in each row: an (n, d) array, a list or a data frame. A flat
            array is points in 1-D. It is copied.
        weights: One for each row, at any scale.
        log_weights: The weights' logarithms, in their place.
        effective_size: How many independent rows the sample is worth, if you know.
        support: An `Axis` for each column, one for them all, or a dict from some columns' names or
            numbers to their axes.
        kernel: "gaussian", "exponential", "uniform", "triangular", "epanechnikov", "biweight",
            "triweight", "tricube" or "cosine". Each is scaled to unit variance.
        bandwidth: "auto", "scott", "silverman", "rate_optimal", "sheather_jones" or
            "cross_validation", or a rule with settings, such as `Scott(adjust=0.5)`. A number is
            the kernel's standard deviation, a vector has one for each axis, and a matrix is the
            kernel's covariance.
        score: "auto", "empirical", "iterated", "mixture", "matching", or None for no shift, or an
            estimator with settings, such as `IteratedScore(3)`. A function takes an (m, d) array
            and gives the gradient of the log-density at each row. A PyTorch module gets a tensor.
            Any score but "auto" moves every kernel only if the bandwidth is not "auto".
        tolerance: The accuracy of the kernel sums, which is 1e-6 unless given. 0 sums in full.
        threads: 0 takes OpenMP's default.
        progress: Called with a stage's name and the fraction done, in the fit and in later batch
            queries. It may return False to raise `Cancelled`. It must not query this estimate.

    Raises:
        InvalidInput: A `ValueError` that says what is wrong, and where.
    """

    def __init__(
        self,
        x: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        log_weights: ArrayLike | None = None,
        effective_size: float | None = None,
        support: Support | None = None,
        kernel: str = "gaussian",
        bandwidth: BandwidthChoice = "auto",
        score: ScoreChoice = "auto",
        tolerance: float | None = None,
        threads: int = 0,
        progress: Progress | None = None,
    ) -> None:
        self._settings = settings = Settings(kernel, threads, names_of(x))
        self._estimate = _core.fit(
            make_sample(x, weights, log_weights, effective_size, support, settings.names),
            kernel,
            make_selector(bandwidth),
            make_score(score, settings),
            settings.options(tolerance, progress),
        )


class _AllButScore(TypedDict, total=False):
    log_weights: ArrayLike | None
    effective_size: float | None
    support: Support | None
    kernel: str
    bandwidth: BandwidthChoice
    tolerance: float | None
    threads: int
    progress: Progress | None


class KDE(SDKDE):
    """The plain kernel density estimate: `SDKDE` with `score=None`, and its other arguments."""

    def __init__(
        self, x: ArrayLike, weights: ArrayLike | None = None, **arguments: Unpack[_AllButScore]
    ) -> None:
        super().__init__(x, weights, score=None, **arguments)
