"""Times the peers on the data that speed.cpp saved, and prints both sides as a Markdown table."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tabulate import tabulate
from tqdm import tqdm

from arrays import load
from exact import Estimate, Indices, Job, density_error, model_error, points_to_check, shift_error
from peer import installed
from speed_peers import PEERS_BY_JOB, SpeedPeer

Run = dict[str, Any]  # a row of Google Benchmark's report
Row = dict[str, str]

COLUMNS = ["job", "sdkde", "its error", "against", "time", "error", "ratio"]
LEGEND = """
The ratio is the other side's time over sdkde's. An error is the density's, then for an empirical
SD-KDE the shifts' in bandwidths. One in nats is the log density's, against the truth.
~ marks a time scaled up from a part of the points."""


def fastest_runs(report: Path) -> dict[str, Run]:
    """By JOB/SIDE, in the order run."""
    fastest: dict[str, Run] = {}
    for run in json.loads(report.read_text())["benchmarks"]:
        if run["run_type"] == "iteration":
            name = run["name"].removesuffix("/real_time")
            run["seconds"] = run["real_time"] * 1e-9 * run.get("scale", 1)
            fastest[name] = min(fastest.get(name, run), run, key=lambda one: one["seconds"])
    return fastest


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figures(seconds * scale)} {unit}"


def figures(value: float) -> str:
    """Three significant ones, with no exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"


def errors(job: Job, estimate: Estimate, checked: Indices) -> str:
    if job.truth is not None:
        return f"{model_error(job, estimate, job.truth):.2g} nats"
    shift = f", {shift_error(job, estimate):.0e}" if estimate.empirical else ""
    return f"{density_error(job, estimate, checked):.0e}{shift}"


def rows(name: str, runs: dict[str, Run], folder: Path, peers: list[SpeedPeer]) -> Iterator[Row]:
    """One for each rival of the job. The first also holds sdkde's side."""
    run = runs[f"{name}/sdkde"]
    own = {"job": name, "sdkde": duration(run["seconds"])}
    rivals: list[Row] = []

    def add(rival: str, seconds: float, error: str = "", mark: str = "") -> None:
        time, ratio = mark + duration(seconds), f"{mark}{figures(seconds / run['seconds'])}×"
        rivals.append({"against": rival, "time": time, "error": error, "ratio": ratio})

    if folder.exists():
        samples, points, centres = (
            load(folder, part, int(run["d"])) for part in ("samples", "points", "centres")
        )
        truth = load(folder, "truth", int(run["d"])) if any(folder.glob("truth*")) else None
        job = Job(
            samples, points, run["h"], run["label"], bool(run["grid"]), bool(run["left_out"]), truth
        )
        logs = load(folder, "log_densities")
        checked = points_to_check(job, logs)
        ours = Estimate(run["seconds"], logs, centres, job.h, bool(run["empirical"]))
        own["its error"] = errors(job, ours, checked)
        for peer in peers:
            theirs = peer.run(job)
            add(peer.name, theirs.seconds, errors(job, theirs, checked))
    if baseline := runs.get(f"{name}/eigen"):
        add("Eigen expression", baseline["seconds"], mark="~" if baseline["scale"] > 1 else "")
    fixed = name.replace("_default", "_fixed")
    if fixed != name and (fit := runs.get(f"{fixed}/sdkde")):
        add(fixed, fit["seconds"])

    yield own | (rivals[0] if rivals else {})
    yield from rivals[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results: Path = parser.parse_args().results

    runs = fastest_runs(results / "timings.json")
    jobs = [name.removesuffix("/sdkde") for name in runs if name.endswith("/sdkde")]
    present = installed(peer for job in jobs for peer in PEERS_BY_JOB.get(job, []))
    table = []
    for job in tqdm(jobs, "Peers", disable=None):
        peers = [peer for peer in PEERS_BY_JOB.get(job, []) if peer in present]
        for row in rows(job, runs, results / job, peers):
            table.append([row.get(column, "") for column in COLUMNS])
    print(tabulate(table, COLUMNS, "github", disable_numparse=True), LEGEND, sep="\n")


if __name__ == "__main__":
    main()
