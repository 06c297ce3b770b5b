"""Each peer's fit to a table: from its rows and the held-out rows to the log density at those."""

from collections.abc import Callable

import numpy as np

from arrays import Array
from peer import Peer, r_function, to_r

RealPeer = Peer[Callable[[Array, Array], Array]]

PATIENCE = 3  # how many times in a row BIC may fail to improve


def scipy_kde(x: Array, held_out: Array) -> Array:
    from scipy.stats import gaussian_kde

    return gaussian_kde(x.T).logpdf(held_out.T)


def mixture(x: Array, held_out: Array) -> Array:
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    z = scaler.fit_transform(x)
    best = GaussianMixture(1, random_state=0).fit(z)
    least_bic = best.bic(z)
    for size in range(2, len(z) + 1):
        if size > best.n_components + PATIENCE:
            break
        model = GaussianMixture(size, random_state=0).fit(z)
        if (bic := model.bic(z)) < least_bic:
            best, least_bic = model, bic
    return best.score_samples(scaler.transform(held_out)) - np.log(scaler.scale_).sum()


def kde1d(x: Array, held_out: Array) -> Array:
    log_pdf = r_function("function(x, y) log(kde1d::dkde1d(y, kde1d::kde1d(x)))")
    return np.array(log_pdf(to_r(x.ravel()), to_r(held_out.ravel())))


SCIPY: RealPeer = Peer("SciPy", "scipy", scipy_kde)
MIXTURE: RealPeer = Peer("mixture", "sklearn", mixture)
KDE1D: RealPeer = Peer("kde1d", "R:kde1d", kde1d)


def peers_for(d: int) -> list[RealPeer]:
    return [SCIPY, MIXTURE, KDE1D] if d == 1 else [SCIPY, MIXTURE]
