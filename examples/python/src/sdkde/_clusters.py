"""The modes of a density that matter."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, as_points
from ._columns import table_in_order
from ._settings import Settings


class Clusters:
    """What `Density.clusters` gives: each mode that matters, with the points that lead up to it."""

    def __init__(self, clusters: _core.Clusters, settings: Settings) -> None:
        self._clusters = clusters
        self._settings = settings

    def size(self) -> int:
        """The number of clusters."""
        return self._clusters.size()

    def modes(self) -> Floats:
        """A row for each cluster, from the one with most mass down."""
        return self._clusters.modes()

    def masses(self) -> Floats:
        """Each cluster's share of the mass, right to about 0.01."""
        return self._clusters.masses()

    def label(self, points: ArrayLike) -> NDArray[np.int32]:
        """Each point's cluster, as a row of `modes()`, or -1 outside the support."""
        ordered = table_in_order(points, self._settings.names)
        return self._clusters.label(as_points(ordered, "points"))

    def __len__(self) -> int:
        return self.size()

    def __repr__(self) -> str:
        return f"<Clusters of masses {self.masses().round(2)}>"
