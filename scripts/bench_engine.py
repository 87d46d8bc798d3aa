#!/usr/bin/env python3
"""Measures the engine: two jobs against one, overruns of the time limit, and memory on a million graphs."""

import itertools
import statistics
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from common import Run, parser, peak_megabytes, print_table, read_lines, run, tier_file, write_lines

SOLVERS = ["exact", "greedy-k", "greedy-k-fast", "ilp", "enumerate", "ilp-intervals"]


def scaling(options: Namespace) -> Iterator[list[object]]:
    def without_times(result: Run) -> list[list[str]]:
        return [[cell for column, cell in row.items() if not column.endswith("seconds")] for row in result.rows]

    graphs = tier_file(options.reference, "unrolled")
    for solvers, repeats in (("greedy-k,greedy-k-fast,exact,ilp", 1), ("exact", 9)):
        pairs = [
            [run(options.binary, graphs, "--solvers", solvers, "-j", jobs) for jobs in (1, 2)] for _ in range(repeats)
        ]
        if any(without_times(one) != without_times(two) for one, two in pairs):
            sys.exit("the rows depend on the number of jobs")
        one, two = (statistics.median(result.wall_seconds for result in side) for side in zip(*pairs, strict=True))
        yield [f"`{solvers}`", f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x"]


def overruns(options: Namespace) -> Iterator[list[object]]:
    """On the largest hard and adversarial graphs, and on the largest loop bodies at about 100,000 nodes."""
    graphs = []
    for tier in ("hard", "adversarial", "loops"):
        graphs += sorted(read_lines(tier_file(options.reference, tier)), key=lambda graph: len(graph["edges"]))[-4:]
    with tempfile.TemporaryDirectory() as scratch:
        path = write_lines(Path(scratch, "largest.jsonl"), graphs)
        limits = [0.01, 1.0, 6.0]
        runs = [
            run(options.binary, path, "--solvers", ",".join(SOLVERS), "--unroll", 500, "--timeout", f"{limit}")
            for limit in limits
        ]
    for solver in SOLVERS:
        worst = (
            max(float(row["seconds"]) for row in result.of(solver)) - limit
            for result, limit in zip(runs, limits, strict=True)
        )
        yield [f"`{solver}`", *(f"{seconds:.2f}" if seconds > 0 else "none" for seconds in worst)]


def million(options: Namespace) -> Iterator[list[object]]:
    tiny = list(read_lines(tier_file(options.reference, "tiny")))
    graphs = ({**graph, "name": f"small/{index}"} for index, graph in zip(range(1_000_000), itertools.cycle(tiny)))
    with tempfile.TemporaryDirectory() as scratch:
        path = write_lines(Path(scratch, "million.jsonl"), graphs)
        for label in ("new folder", "again, all done"):
            started = time.perf_counter()
            peak = peak_megabytes(
                [options.binary, "run", path, "-o", Path(scratch, "out"), "-j", "2", "--solvers", options.solvers]
            )
            seconds = time.perf_counter() - started
            with Path(scratch, "out/saturation.csv").open() as lines:
                yield [label, f"{sum(1 for _ in lines) - 1:,}", f"{seconds:.0f}", f"{peak:.0f}"]


def main() -> None:
    parts = {
        "scaling": (scaling, ["solvers", "`-j 1`, s", "`-j 2`, s", "speed-up"]),
        "overruns": (overruns, ["solver", "past 10 ms, s", "past 1 s, s", "past 6 s, s"]),
        "million": (million, ["a million small graphs", "rows", "seconds", "peak memory, MB"]),
    }
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments.add_argument("--solvers", default="greedy-k,greedy-k-fast,exact", help="for the million graphs")
    options = arguments.parse_args()
    for part in options.parts:
        measure, header = parts[part]
        print_table(header, measure(options))


if __name__ == "__main__":
    main()
