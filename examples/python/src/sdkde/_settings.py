"""What an estimate keeps on the Python side."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _core
from ._columns import Names

Progress: TypeAlias = Callable[[str, float], bool | None]


@dataclass(frozen=True)
class Settings:
    """Whatever is derived from an estimate shares these, and so keeps its callbacks alive."""

    kernel: str
    threads: int
    names: Names
    callbacks: list[Callable[..., Any]] = field(default_factory=list)

    def lend(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        """A weak reference for C++ to hold. A strong one would hide cycles from the collector."""
        self.callbacks.append(callback)
        return weakref.proxy(callback)

    def options(self, tolerance: float | None, progress: Progress | None) -> _core.Options:
        """The library's options. It goes on if `progress` returns None, as `print` does."""
        if progress is None:
            return _core.options(tolerance, self.threads, None)

        def goes_on(stage: str, fraction: float) -> bool:
            answer = progress(stage, fraction)
            return answer is None or bool(answer)

        return _core.options(tolerance, self.threads, self.lend(goes_on))
