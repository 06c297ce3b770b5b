"""How each peer does a speed job. Converting the data to its own layout is never timed."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import numpy as np

from arrays import axes, flatten
from exact import Estimate, Job, gaussian_log_peak, logarithms
from peer import Peer, r_function, to_r
from real_peers import mixture

Result = TypeVar("Result")
SpeedPeer = Peer[Callable[[Job], Estimate]]


def best_time(work: Callable[[], Result]) -> tuple[float, Result]:
    """The fastest run in a second, and of at least five unless they take over ten seconds."""
    times: list[float] = []
    while sum(times) < (10 if len(times) < 5 else 1):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def pytorch(job: Job, dtype: str) -> Estimate:
    """SD-KDE. Softmax ignores the |x|² in −|x − y|²/2, which leaves x·y − |y|²/2."""
    import torch
    from torch.nn.functional import scaled_dot_product_attention as attention

    samples, points = (torch.tensor(a.astype(dtype)) for a in (job.samples, job.points))

    def fit_and_query() -> tuple[torch.Tensor, torch.Tensor]:
        x, y = samples / job.h, points / job.h
        head = x[None, None]  # the fused kernel needs a batch and a head
        means = attention(head, head, head, -head.square().sum(-1)[:, :, None] / 2, scale=1.0)
        centres = (x + means[0, 0]) / 2
        bias = -centres.square().sum(1) / 2
        blocks = y.split(32)  # so that the exponents stay in cache
        sums = torch.cat([torch.addmm(bias, block, centres.T).logsumexp(1) for block in blocks])
        return sums - y.square().sum(1) / 2, centres

    with torch.inference_mode():
        seconds, results = best_time(fit_and_query)
    log_sums, centres = (tensor.double().numpy() for tensor in results)
    log_sums += gaussian_log_peak(centres.shape[1], job.h) - np.log(len(centres))
    return Estimate(seconds, log_sums, centres * job.h, job.h, empirical=True)


def pytorch_leave_one_out(job: Job) -> Estimate:
    import torch

    n, d = job.samples.shape
    samples = torch.tensor(job.samples.astype("float32"))
    rows = 128  # the fastest block of those from 32 to 2,048

    def query() -> torch.Tensor:
        x = samples / job.h
        bias = -x.square().sum(1) / 2
        sums = []
        for first in range(0, n, rows):
            exponents = torch.addmm(bias, x[first : first + rows], x.T)
            exponents.diagonal(first).fill_(-torch.inf)
            sums.append(exponents.logsumexp(1))
        return torch.cat(sums) + bias

    with torch.inference_mode():
        seconds, log_sums = best_time(query)
    logs = log_sums.double().numpy() + gaussian_log_peak(d, job.h) - np.log(n - 1)
    return Estimate(seconds, logs, job.samples, job.h)


def sklearn_mixture(job: Job) -> Estimate:
    seconds, logs = best_time(lambda: mixture(job.samples, job.points))
    return Estimate(seconds, logs, job.samples, job.h)


def scipy_fit(job: Job) -> Any:
    """gaussian_kde scales the sample's covariance. Here it is given h²I instead."""
    from scipy.stats import gaussian_kde

    kde = gaussian_kde(job.samples.T)
    kde.cho_cov = job.h * np.eye(kde.d)
    return kde


def scipy_batch(job: Job, threads: int) -> Estimate:
    parts = np.array_split(job.points.T, threads, axis=1)
    with ThreadPoolExecutor(threads) as pool:
        seconds, densities = best_time(lambda: np.hstack(list(pool.map(scipy_fit(job), parts))))
    return Estimate(seconds, logarithms(densities), job.samples, job.h)


def scipy_one_point(job: Job) -> Estimate:
    kde = scipy_fit(job)
    seconds, densities = best_time(lambda: [kde(point) for point in job.points])
    return Estimate(seconds / len(job.points), logarithms(np.hstack(densities)), job.samples, job.h)


def kernsmooth(job: Job, source: str) -> Estimate:
    smooth = r_function(source)
    grid = axes(job.points)
    x, ends = to_r(job.samples.squeeze()), to_r(np.array([axis[[0, -1]] for axis in grid]))
    seconds, values = best_time(lambda: smooth(x, job.h, len(grid[0]), ends))
    return Estimate(seconds, logarithms(np.array(list(values))), job.samples, job.h)


def kdepy(job: Job, selector: str | None = None) -> Estimate:
    from KDEpy import FFTKDE
    from KDEpy.utils import cartesian

    grid = axes(job.points)
    points = cartesian(grid)
    # Its bandwidth is the deviation that the kernel would have in 1-D.
    kernel, widening = {
        "gaussian": ("gaussian", 1.0),
        "epanechnikov": ("epa", (6 / 5) ** 0.5),
        "exponential": ("exponential", (2 / 3) ** 0.5),
    }[job.kernel]

    def fit_and_query() -> tuple[Any, float]:
        kde = FFTKDE(kernel, bw=selector or job.h * widening).fit(job.samples)
        return kde.evaluate(points), kde.bw / widening

    seconds, (values, h) = best_time(fit_and_query)
    densities = flatten(values.reshape([len(a) for a in grid]))
    return Estimate(seconds, logarithms(densities), job.samples, h)


def mlpack_dual_tree(job: Job) -> Estimate:
    from mlpack import kde

    # The binding reorders the arrays that it is given, unless it copies them.
    options = {"bandwidth": job.h, "rel_error": 1e-6, "copy_all_inputs": True}
    seconds, output = best_time(lambda: kde(reference=job.samples, query=job.points, **options))
    return Estimate(seconds, logarithms(output["predictions"]), job.samples, job.h)


BKDE = """function(x, h, size, ends)
    KernSmooth::bkde(x, bandwidth = h, gridsize = size, range.x = c(ends))$y"""
BKDE_2D = """function(x, h, size, ends)
    KernSmooth::bkde2D(x, c(h, h), c(size, size), list(ends[1, ], ends[2, ]))$fhat"""

TORCH_FLOAT: SpeedPeer = Peer("PyTorch SD-KDE, float", "torch", partial(pytorch, dtype="float32"))
TORCH_BLOCKS: SpeedPeer = Peer("PyTorch in blocks, float", "torch", pytorch_leave_one_out)
MIXTURE: SpeedPeer = Peer("scikit-learn mixtures", "sklearn", sklearn_mixture)
FFTKDE: SpeedPeer = Peer("KDEpy FFTKDE", "KDEpy", kdepy)
ISJ: SpeedPeer = Peer("KDEpy ISJ", "KDEpy", partial(kdepy, selector="ISJ"))

PEERS_BY_JOB: dict[str, list[SpeedPeer]] = {
    "sdkde_d16_float": [TORCH_FLOAT],
    "sdkde_d16_double": [
        Peer("PyTorch SD-KDE, double", "torch", partial(pytorch, dtype="float64"))
    ],
    "sdkde_d64_float": [TORCH_FLOAT],
    "leave_one_out_d384_wide": [TORCH_BLOCKS],
    "leave_one_out_d384_narrow": [TORCH_BLOCKS],
    "kde_d6": [
        Peer("SciPy", "scipy", partial(scipy_batch, threads=1)),
        Peer("SciPy in a thread pool", "scipy", partial(scipy_batch, threads=os.cpu_count() or 1)),
    ],
    "kde_d2_one_point": [Peer("SciPy", "scipy", scipy_one_point)],
    "kde_d1_grid": [
        Peer("KernSmooth bkde", "R:KernSmooth", partial(kernsmooth, source=BKDE)),
        FFTKDE,
    ],
    "sdkde_d2_grid": [
        Peer("KernSmooth bkde2D", "R:KernSmooth", partial(kernsmooth, source=BKDE_2D)),
        FFTKDE,
    ],
    "sdkde_d3_grid": [FFTKDE],
    "sdkde_d2_scattered": [Peer("mlpack dual tree", "mlpack", mlpack_dual_tree)],
    "epanechnikov_d2_grid": [FFTKDE],
    "exponential_d2_grid": [FFTKDE],
    "selected_d1_grid": [ISJ],
    "default_d1_grid": [ISJ],
    "default_d3_rows": [MIXTURE],
    "default_d10_rows": [MIXTURE],
}
