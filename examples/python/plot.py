"""plot.py CSV PNG: draws Old Faithful's eruptions for the docs."""

import sys

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import sdkde

BLUE, ORANGE = "#0072b2", "#d55e00"
DURATION = "Duration of eruption (min)"


def draw_durations(axes: Axes, durations: pd.Series) -> None:
    kde = sdkde.SDKDE(durations)
    x = np.linspace(1, 6, 400)
    lower, upper = kde.confidence_band(x).T
    axes.hist(durations, bins=28, density=True, color="0.88", label="the sample")
    axes.fill_between(x, lower, upper, color=BLUE, alpha=0.2, linewidth=0, label="95% band")
    axes.plot(x, kde.pdf(x), color=BLUE, label="SDKDE")
    axes.plot(x, sdkde.gaussian_kde(durations)(x), "--", color=ORANGE, label="gaussian_kde")
    axes.set(xlabel=DURATION, ylabel="Density", xlim=(1, 6))
    axes.legend(frameon=False, loc="upper right", ncols=2)


def draw_regions(axes: Axes, geyser: pd.DataFrame) -> None:
    kde = sdkde.SDKDE(geyser)
    colours = np.array([BLUE, ORANGE])[kde.clusters().label(geyser)]
    axes.scatter(geyser["eruptions"], geyser["waiting"], s=10, c=colours, linewidths=0)
    for mass, style in ((0.5, "-"), (0.9, ":")):
        for index, outline in enumerate(kde.contours(mass)):
            label = f"{mass:.0%} of the mass" if index == 0 else None
            axes.plot(*outline.T, style, color="0.2", linewidth=1.2, label=label)
    axes.set(xlabel=DURATION, ylabel="Wait for the next eruption (min)")
    axes.legend(frameon=False, loc="upper left")


def main(table: str, picture: str) -> None:
    geyser = pd.read_csv(table)
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_durations(left, geyser["eruptions"])
    draw_regions(right, geyser)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=140)


if __name__ == "__main__":
    main(*sys.argv[1:])
