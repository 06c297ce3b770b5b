"""What `score=` takes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from numpy.typing import ArrayLike

from ._arrays import Floats, as_points, as_spread
from ._core import Score
from ._errors import refusal
from ._settings import Settings

PointFunction: TypeAlias = Callable[[Floats], Any]


@dataclass(frozen=True)
class EmpiricalScore:
    """The score of the Gaussian KDE whose kernels are `pilot` times as wide as the estimate's."""

    pilot: float = 1


@dataclass(frozen=True)
class IteratedScore:
    """The score of the previous estimate, applied to the sample again. One round is empirical."""

    iterations: int = 2


@dataclass(frozen=True)
class ScoreMatching:
    """A score that is linear in x and in Gaussian bumps, fitted by Hyvärinen's loss.

    Attributes:
        centres: The number of bumps. 0 leaves it to the library.
    """

    centres: int = 0


@dataclass(frozen=True)
class DenoiserScore:
    """The score that a denoiser implies, by Tweedie's formula.

    Attributes:
        function: Takes an (m, d) array of noisy points, and gives a clean row for each.
        noise: One standard deviation, one for each axis, or a covariance matrix.
        predicts_noise: Whether the function gives the standard normal noise instead.
    """

    function: PointFunction
    noise: ArrayLike
    predicts_noise: bool = False

    @classmethod
    def from_noise_predictor(cls, function: PointFunction, noise: ArrayLike) -> Self:
        """For a network that predicts e in x = clean + L e, where L factors the covariance."""
        return cls(function, noise, predicts_noise=True)


ScoreChoice: TypeAlias = (
    str | PointFunction | EmpiricalScore | IteratedScore | ScoreMatching | DenoiserScore | None
)

_NAMED: dict[str, Callable[[], Score]] = {
    "auto": Score.automatic,
    "none": Score.none,
    "empirical": lambda: Score.empirical(EmpiricalScore.pilot),
    "iterated": lambda: Score.iterated(IteratedScore.iterations),
    "mixture": Score.mixture,
    "matching": lambda: Score.matching(ScoreMatching.centres),
}


def make_score(choice: ScoreChoice, settings: Settings) -> Score:
    """The library's score estimator. The settings keep any function that it calls."""
    match choice:
        case None:
            return Score.none()
        case str() if choice in _NAMED:
            return _NAMED[choice]()
        case EmpiricalScore(pilot):
            return Score.empirical(pilot)
        case IteratedScore(iterations):
            return Score.iterated(iterations)
        case ScoreMatching(centres):
            return Score.matching(centres)
        case DenoiserScore(function, noise, predicts_noise):
            denoiser = settings.lend(_on_arrays(function))
            return Score.denoiser(denoiser, as_spread(noise, "noise"), predicts_noise)
        case _ if callable(choice):
            return Score.function(settings.lend(_on_arrays(choice)))
        case _:
            raise refusal(f"`score` is {choice!r}; pass a function, None or one of {list(_NAMED)}")


def _on_arrays(function: PointFunction) -> Callable[[Floats], Floats]:
    """The function from array to array. It may give a tensor, and a PyTorch module takes one."""

    def call(points: Floats) -> Floats:
        torch = sys.modules.get("torch")
        is_module = torch is not None and isinstance(function, torch.nn.Module)
        values = function(_tensor_for(torch, function, points) if is_module else points)
        if torch is not None and isinstance(values, torch.Tensor):
            values = values.detach().cpu().double()
        return as_points(values, "score(points)")

    return call


def _tensor_for(torch: Any, module: Any, points: Floats) -> Any:
    """The points, with the type and on the device of the module's parameters."""
    tensor = torch.from_numpy(points).contiguous()
    return tensor.to(next(module.parameters(), tensor))
