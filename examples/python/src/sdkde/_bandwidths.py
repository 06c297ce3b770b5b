"""What `bandwidth=` takes. Below, n is the effective size and d the dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from ._arrays import as_spread
from ._core import Bandwidth, Selector
from ._errors import refusal


@dataclass(frozen=True)
class Scott:
    """SciPy's default: the sample's covariance times the square of n ** (-1 / (d + 4)).

    Attributes:
        adjust: Multiplies the width, as seaborn's `bw_adjust` does.
        factor: Takes the place of that power of n, as a number for SciPy's `bw_method` does.
    """

    adjust: float = 1
    factor: float | None = None


@dataclass(frozen=True)
class Silverman:
    """R's `bw.nrd0` in 1-D, and SciPy's "silverman" above.

    Attributes:
        adjust: Multiplies the width.
    """

    adjust: float = 1


@dataclass(frozen=True)
class RateOptimal:
    """The SD-KDE paper's width on each axis: c * min(sd, IQR / 1.34) * n ** (-1 / (d + 8))."""

    c: float = 0.4


@dataclass(frozen=True)
class CrossValidation:
    """The width that does best on held-out rows, by the criterion."""

    criterion: Literal["least_squares", "likelihood"] = "least_squares"


BandwidthChoice: TypeAlias = (
    str | ArrayLike | Bandwidth | Scott | Silverman | RateOptimal | CrossValidation
)

_NAMED: dict[str, Callable[[], Selector]] = {
    "auto": Selector.automatic,
    "scott": lambda: make_selector(Scott()),
    "silverman": lambda: make_selector(Silverman()),
    "rate_optimal": lambda: make_selector(RateOptimal()),
    "sheather_jones": Selector.sheather_jones,
    "cross_validation": lambda: make_selector(CrossValidation()),
}


def make_selector(choice: BandwidthChoice) -> Selector:
    """The library's selector."""
    match choice:
        case str() if choice in _NAMED:
            return _NAMED[choice]()
        case str():
            raise refusal(f"`bandwidth` is {choice!r}; pass numbers, or one of {list(_NAMED)}")
        case Scott(adjust, factor):
            return Selector.scott(adjust, factor)
        case Silverman(adjust):
            return Selector.silverman(adjust)
        case RateOptimal(c):
            return Selector.rate_optimal(c)
        case CrossValidation(criterion):
            if criterion not in ("least_squares", "likelihood"):
                raise refusal(f"`criterion` is {criterion!r}; pass 'least_squares' or 'likelihood'")
            return Selector.cross_validation(by_likelihood=criterion == "likelihood")
        case Bandwidth():
            return Selector.given(choice)
        case _:
            return Selector.fixed(as_spread(choice, "bandwidth"))
