"""Another library to compare with. Each is imported only where it runs, so any may be absent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Generic, TypeVar

from arrays import Array

Function = TypeVar("Function")


@dataclass(frozen=True)
class Peer(Generic[Function]):
    name: str
    package: str  # a Python module, or "R:" and an R package
    run: Function

    def is_installed(self) -> bool:
        if not self.package.startswith("R:"):
            return find_spec(self.package) is not None
        if find_spec("rpy2") is None:
            return False
        from rpy2.robjects.packages import isinstalled

        return bool(isinstalled(self.package.removeprefix("R:")))


def installed(peers: Iterable[Peer[Function]]) -> list[Peer[Function]]:
    """Those that can run. Says which cannot."""
    present = {peer: peer.is_installed() for peer in dict.fromkeys(peers)}
    if absent := [peer.name for peer, found in present.items() if not found]:
        print(f"Skipped, because not installed: {'; '.join(absent)}.\n")
    return [peer for peer, found in present.items() if found]


def r_function(source: str) -> Callable[..., Any]:
    from rpy2.robjects import r

    function: Callable[..., Any] = r(source)
    return function


def to_r(array: Array) -> Any:
    from rpy2.robjects import numpy2ri

    converted = numpy2ri.numpy2rpy(array)
    return r_function("as.vector")(converted) if array.ndim == 1 else converted
