"""An estimate's errors against sums over every sample, in double precision, at a few points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from arrays import Array

Indices = NDArray[np.int64]

CHECKED_POINTS = 64


@dataclass(frozen=True)
class Job:
    samples: Array
    points: Array
    h: float
    kernel: str
    on_grid: bool
    leaves_one_out: bool
    truth: Array | None  # the centres of the unit normals that the samples come from, if it counts


@dataclass(frozen=True)
class Estimate:
    seconds: float
    log_densities: Array  # at the job's points
    centres: Array  # of its kernels
    h: float
    empirical: bool = False  # whether the centres are the samples shifted by the empirical score


def log_kernels(point: Array, centres: Array, h: float, kernel: str = "gaussian") -> Array:
    """Each has mass 1 and variance h² on each axis. Those that are not Gaussian are for 2-D."""
    r2 = cdist(point[None], centres, "sqeuclidean")[0] / h**2
    if kernel == "epanechnikov":
        return logarithms(np.maximum(1 - r2 / 6, 0) / (3 * np.pi * h**2))
    if kernel == "exponential":
        return np.log(3 / (2 * np.pi * h**2)) - np.sqrt(3 * r2)
    return gaussian_log_peak(len(point), h) - r2 / 2


def gaussian_log_peak(d: int, h: float) -> float:
    return float(-d * np.log(2 * np.pi * h**2) / 2)


def logarithms(densities: Array) -> Array:
    """An FFT can leave a density just below 0."""
    return np.log(np.maximum(densities, np.finfo(float).tiny))


def exact_log_density(job: Job, estimate: Estimate, i: int) -> float:
    centres = np.delete(estimate.centres, i, 0) if job.leaves_one_out else estimate.centres
    terms = log_kernels(job.points[i], centres, estimate.h, job.kernel)
    return float(logsumexp(terms) - np.log(len(terms)))


def density_error(job: Job, estimate: Estimate, checked: Indices) -> float:
    """The largest error: on a grid relative to the peak, elsewhere to the value itself."""
    exact = np.array([exact_log_density(job, estimate, i) for i in checked])
    errors = np.abs(np.expm1(estimate.log_densities[checked] - exact))
    return float(np.max(errors * np.exp(exact - exact.max()) if job.on_grid else errors))


def model_error(job: Job, estimate: Estimate, truth: Array) -> float:
    """The root mean square error of the log density, against the true one."""
    terms = np.array([log_kernels(centre, job.points, 1) for centre in truth])
    right = logsumexp(terms, axis=0) - np.log(len(truth))
    return float(np.sqrt(np.mean((estimate.log_densities - right) ** 2)))


def shift_error(job: Job, estimate: Estimate) -> float:
    """The largest distance, in bandwidths, from the midpoint of a sample and its local mean."""
    checked = job.samples[:CHECKED_POINTS]
    weights = (np.exp(log_kernels(x, job.samples, estimate.h)) for x in checked)
    means = [w @ job.samples / w.sum() for w in weights]
    errors = estimate.centres[:CHECKED_POINTS] - (checked + means) / 2
    return float(np.linalg.norm(errors, axis=1).max() / estimate.h)


def points_to_check(job: Job, log_densities: Array) -> Indices:
    """Most of a grid lies in the tails, so its points are drawn in proportion to the density."""
    chances = np.exp(log_densities - logsumexp(log_densities)) if job.on_grid else None
    generator = np.random.default_rng(0)
    return generator.choice(len(log_densities), CHECKED_POINTS, replace=False, p=chances)
