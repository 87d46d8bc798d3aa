#!/usr/bin/env python3
"""Times the saturation solvers beside HiGHS (peer.py), on one core, and checks that they agree.

A tier is a reference tier's name, or `loops:K` for the loop bodies unrolled K times.
Needs `pip install highspy numpy`. The default tiers take about ten minutes, nearly all of it HiGHS's.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
import zlib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from common import (
    Graph,
    Row,
    Run,
    keep_to_one_core,
    parser,
    print_table,
    read_lines,
    run,
    tier_file,
    total_seconds,
    write_lines,
)

TIMEOUT = 60


def is_held_out(row: Row) -> bool:
    """A third of each tier, which no parameter of the search may be tuned on."""
    return zlib.crc32(row["instance"].encode()) % 3 == 0


def renumbered(path: Path) -> Iterator[Graph]:
    generator = random.Random(2)
    for graph in read_lines(path):
        generator.shuffle(graph["nodes"])
        generator.shuffle(graph["edges"])
        yield graph


def run_peer(reference: Path, graphs: Path, unroll: str) -> Run:
    command = [
        sys.executable,
        "-B",
        str(reference / "peer.py"),
        "--timeout",
        str(TIMEOUT),
        "--unroll",
        unroll,
        str(graphs),
    ]
    started = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    wall_seconds = time.perf_counter() - started
    return Run(list(csv.DictReader(output.splitlines())), wall_seconds)


def by_case(rows: list[Row]) -> dict[tuple[str, str], Row]:
    return {(row["instance"], row["register_type"]): row for row in rows}


def measure(options: Namespace, tier: str, scratch: Path) -> tuple[list[object], list[object]]:
    """A line for the table of `exact`, and one for the table of the heuristics."""
    name, _, unroll = tier.partition(":")
    unroll = unroll or "1"
    graphs = tier_file(options.reference, name)
    if options.renumber:
        graphs = write_lines(scratch / "renumbered.jsonl", renumbered(graphs))
    peer = run_peer(options.reference, graphs, unroll)
    exact, greedy, fast = (
        run(options.binary, graphs, "-j", 1, "--timeout", TIMEOUT, "--unroll", unroll, "--solvers", solver)
        for solver in ("exact", "greedy-k", "greedy-k-fast")
    )
    ours, theirs = by_case(exact.rows), by_case(peer.rows)
    if ours.keys() != theirs.keys():
        sys.exit(f"{tier}: the two ran different cases")
    for case, row in ours.items():
        if int(row["saturation"]) > int(theirs[case]["upper_bound"]) or int(row["upper_bound"]) < int(
            theirs[case]["lower_bound"]
        ):
            sys.exit(f"{case}: exact and HiGHS disagree")

    def ratio(slow: float, quick: float) -> str:
        return f"{slow / quick:,.{0 if slow > 10 * quick else 1}f}x" if quick else ""

    def optimal(heuristic: Run) -> str:
        proved = [
            (row, ours[case]) for case, row in by_case(heuristic.rows).items() if ours[case]["status"] == "optimal"
        ]
        return f"{sum(row['saturation'] == best['saturation'] for row, best in proved) / len(proved):.1%}"

    def on_large(heuristic: Run) -> float:
        return total_seconds(row for row in heuristic.rows if int(row["nodes"]) > 1000)

    highs = total_seconds(peer.rows)
    exact_line: list[object] = [
        f"`{tier}`",
        len(ours),
        sum(row["lower_bound"] == row["upper_bound"] for row in peer.rows),
        sum(row["status"] == "optimal" for row in exact.rows),
        f"{highs:.1f}",
        f"{total_seconds(exact.rows):.3f}",
        ratio(highs, total_seconds(exact.rows)),
        ratio(*(total_seconds(filter(is_held_out, side.rows)) for side in (peer, exact))),
        ratio(peer.wall_seconds, exact.wall_seconds),
    ]
    heuristic_line: list[object] = [
        f"`{tier}`",
        ratio(highs, total_seconds(greedy.rows)),
        optimal(greedy),
        ratio(highs, total_seconds(fast.rows)),
        optimal(fast),
        ratio(on_large(greedy), on_large(fast)),
    ]
    return exact_line, heuristic_line


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tiers", nargs="+", default=["blocks", "unrolled", "hard", "adversarial", "offsets"])
    arguments.add_argument("--renumber", action="store_true", help="shuffle each graph's nodes and edges first")
    options = arguments.parse_args()
    keep_to_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        lines = [measure(options, tier, Path(scratch)) for tier in options.tiers]
    print_table(
        [
            "tier",
            "cases",
            "HiGHS proves",
            "`exact` proves",
            "HiGHS, s",
            "`exact`, s",
            "speed-up",
            "held-out third",
            "whole run",
        ],
        (exact for exact, _ in lines),
    )
    print_table(
        [
            "tier",
            "`greedy-k` speed-up",
            "optimal",
            "`greedy-k-fast` speed-up",
            "optimal",
            "fast over precise, above 1,000 nodes",
        ],
        (heuristics for _, heuristics in lines),
    )


if __name__ == "__main__":
    main()
