"""Samples, and answers that owe nothing to the library."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

Floats: TypeAlias = NDArray[np.float64]


def normal_rows(n: int, d: int, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).standard_normal((n, d))


def correlated_rows(n: int, d: int, seed: int = 0) -> Floats:
    """Column j is the sum of j + 1 standard normals, plus j."""
    return normal_rows(n, d, seed).cumsum(axis=1) + np.arange(d)


def two_groups(n: int, d: int, seed: int = 0) -> Floats:
    """Standard normals, of which about 30% are moved by 10 along each axis."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n, d)) + 10 * (rng.random((n, 1)) < 0.3)


def mixture_log_pdf(
    centres: Floats, covariance: ArrayLike, points: Floats, weights: Floats | None = None
) -> Floats:
    """log Σ wᵢ N(x; centreᵢ, covariance), term by term."""
    kernel = multivariate_normal(np.zeros(centres.shape[1]), covariance)
    logs = kernel.logpdf(points[:, None] - centres).reshape(len(points), len(centres))
    shares = np.ones(len(centres)) if weights is None else weights
    return logsumexp(logs, axis=1, b=shares / shares.sum())


def mixture_score(centres: Floats, h: float, points: Floats) -> Floats:
    """The gradient of that, for equal weights and the covariance h² I."""
    offsets = centres - points[:, None]
    terms = np.exp(-(offsets**2).sum(axis=2, keepdims=True) / (2 * h**2))
    return (terms * offsets).sum(axis=1) / terms.sum(axis=1) / h**2
