#!/usr/bin/env python3
"""Unrolls every reference loop body to each of several sizes, and times the solvers on one core."""

import math
import tempfile
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

from common import (
    Row,
    keep_to_one_core,
    parser,
    peak_megabytes,
    print_table,
    read_csv,
    read_lines,
    tier_file,
    total_seconds,
    write_lines,
)


def run_unrolled(options: Namespace, nodes: int, solver: str) -> tuple[list[Row], float]:
    """The rows, and the most memory that a run took. Bodies of one size share a factor and a run."""
    by_factor = defaultdict(list)
    for body in read_lines(tier_file(options.reference, "loops")):
        copied = sum(node.get("op") != "livein" for node in body["nodes"])
        by_factor[math.ceil(nodes / copied)].append(body)
    rows, peak = [], 0.0
    for factor, bodies in by_factor.items():
        with tempfile.TemporaryDirectory() as scratch:
            graphs, folder = write_lines(Path(scratch, "bodies.jsonl"), bodies), Path(scratch, "out")
            command = [
                options.binary,
                "run",
                graphs,
                "-o",
                folder,
                "-j",
                "1",
                "--unroll",
                str(factor),
                "--solvers",
                solver,
            ]
            peak = max(peak, peak_megabytes(command))
            rows += read_csv(folder / "saturation.csv")
    return rows, peak


def measure(options: Namespace, solver: str, nodes: int) -> list[object]:
    rows, peak = run_unrolled(options, nodes, solver)
    finished = sum(row["status"] in ("optimal", "heuristic") for row in rows)
    slowest = max(float(row["seconds"]) for row in rows)
    return [
        f"`{solver}`",
        f"{nodes:,}",
        f"{finished} of {len(rows)}",
        f"{total_seconds(rows):.2f}",
        f"{slowest:.3f}",
        f"{peak:.0f}",
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--nodes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    arguments.add_argument("--solvers", nargs="+", default=["exact", "greedy-k", "greedy-k-fast"])
    options = arguments.parse_args()
    keep_to_one_core()
    print_table(
        ["solver", "nodes", "finished", "total, s", "slowest, s", "peak memory, MB"],
        (measure(options, solver, nodes) for solver in options.solvers for nodes in options.nodes),
    )


if __name__ == "__main__":
    main()
