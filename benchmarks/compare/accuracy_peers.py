"""Each peer's estimate under its own defaults: from a sample and a grid's axes to its densities."""

from collections.abc import Callable
from functools import partial

import numpy as np

from arrays import Array, flatten
from peer import Peer, r_function, to_r

AccuracyPeer = Peer[Callable[..., Array]]


def in_r(source: str, x: Array, grid: list[Array]) -> Array:
    """Evaluates an R expression in `x`, the grid's `lower` and `upper` corners, and its `size`."""
    estimate = r_function(f"function(x, lower, upper, size) c({source})")
    lower, upper = np.array([axis[[0, -1]] for axis in grid]).T
    return np.array(estimate(to_r(x.squeeze()), to_r(lower), to_r(upper), len(grid[0])))


def kdepy_isj(x: Array, grid: list[Array]) -> Array:
    from KDEpy import FFTKDE

    # Its grid must hold every sample, so it uses a fine one of its own.
    points, densities = FFTKDE(bw="ISJ").fit(x).evaluate(2**15)
    return np.interp(grid[0], points, densities, left=0, right=0)


def getdist(x: Array, grid: list[Array], bounds: Array | None = None) -> Array:
    import getdist

    getdist.chains.print_load_details = False
    names = ["x", "y"][: len(grid)]
    ranges = {} if bounds is None else {"x": [end if np.isfinite(end) else None for end in bounds]}
    samples = getdist.MCSamples(samples=x, names=names, ranges=ranges, sampler="uncorrelated")
    if len(grid) == 1:
        return samples.get1DDensity("x").normalize().Prob(grid[0])
    density = samples.get2DDensity("x", "y", normalized=True)
    spans = zip(grid, density.bounds(), strict=True)
    inside = [(axis >= low) & (axis <= high) for axis, (low, high) in spans]
    return flatten(density.Prob(*grid, grid=True) * np.outer(*inside))


SHEATHER_JONES = 'density(x, "SJ", from = lower, to = upper, n = size)$y'
KDE1D = "kde1d::dkde1d(seq(lower, upper, length.out = size), kde1d::kde1d(x))"
KS_1D = "predict(ks::kde(x, gridsize = 2^15, bgridsize = 2^15), x = seq(lower, upper, len = size))"
KS_2D = """ks::kde(x, gridsize = c(size, size), xmin = lower, xmax = upper, binned = FALSE,
    compute.cont = FALSE)$estimate"""


def bounded_kde1d(x: Array, grid: list[Array], bounds: Array) -> Array:
    low, high = (end if np.isfinite(end) else "NaN" for end in bounds)
    return in_r(KDE1D.replace("(x)", f"(x, xmin = {low}, xmax = {high})"), x, grid)


GETDIST: AccuracyPeer = Peer("GetDist", "getdist", getdist)

PEERS_BY_DIMENSION: dict[int, list[AccuracyPeer]] = {
    1: [
        Peer("R bw.SJ", "R:stats", partial(in_r, SHEATHER_JONES)),
        Peer("ks", "R:ks", partial(in_r, KS_1D)),
        Peer("kde1d", "R:kde1d", partial(in_r, KDE1D)),
        Peer("KDEpy ISJ", "KDEpy", kdepy_isj),
        GETDIST,
    ],
    2: [Peer("ks", "R:ks", partial(in_r, KS_2D)), GETDIST],
}

# These take the bounds as well.
BOUNDED_PEERS: list[AccuracyPeer] = [Peer("kde1d", "R:kde1d", bounded_kde1d), GETDIST]
