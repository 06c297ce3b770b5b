"""The 64 bits that the library's draws follow from."""

import operator
from typing import Any, TypeAlias

import numpy as np

from ._errors import refusal

Seed: TypeAlias = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None


def seed_bits(seed: Seed) -> int:
    """A number is passed on. None stands for NumPy's global generator, as in SciPy."""
    if seed is None:
        return int.from_bytes(np.random.bytes(8))  # noqa: NPY002
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        return int.from_bytes(seed.bytes(8))
    if not 0 <= operator.index(seed) < 2**64:
        raise refusal(f"`seed` is {seed}; it must lie from 0 to 2**64 - 1")
    return int(seed)
