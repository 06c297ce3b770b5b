"""Score-debiased kernel density estimation.

`SDKDE` is the estimator, and `Density` lists what it answers. `gaussian_kde` stands in for SciPy's
class of that name, and `KernelDensity` is a scikit-learn estimator.
"""

from importlib.metadata import version as _version
from typing import TYPE_CHECKING

from ._bandwidths import CrossValidation, RateOptimal, Scott, Silverman
from ._clusters import Clusters
from ._core import Axis, Bandwidth, Diagnostic, Grid, Part, Transform
from ._density import Density, kl_divergence, load
from ._errors import Cancelled, InvalidInput
from ._estimator import KDE, SDKDE
from ._scipy import gaussian_kde
from ._scores import DenoiserScore, EmpiricalScore, IteratedScore, ScoreMatching

__version__ = _version(__name__)

# KernelDensity is left out, so that `import *` does not need scikit-learn.
__all__ = [
    "KDE",
    "SDKDE",
    "Axis",
    "Bandwidth",
    "Cancelled",
    "Clusters",
    "CrossValidation",
    "DenoiserScore",
    "Density",
    "Diagnostic",
    "EmpiricalScore",
    "Grid",
    "InvalidInput",
    "IteratedScore",
    "Part",
    "RateOptimal",
    "ScoreMatching",
    "Scott",
    "Silverman",
    "Transform",
    "gaussian_kde",
    "kl_divergence",
    "load",
]

if TYPE_CHECKING:
    from ._sklearn import KernelDensity as KernelDensity
else:

    def __getattr__(name: str) -> type:
        """Imports scikit-learn only when its estimator is asked for."""
        if name != "KernelDensity":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._sklearn import KernelDensity

        return KernelDensity
