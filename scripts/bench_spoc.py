#!/usr/bin/env python3
"""Measures the mappers: calls and times on the reference programs, a sweep of depths, and scaling."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import Graph, Row, keep_to_one_core, print_table, run, spoc_parser, total_seconds, write_lines

REPEATS = 7


def totals(rows: list[Row]) -> list[object]:
    calls = sum(int(row["calls"]) for row in rows)

    def busy(unit: str) -> str:
        return f"{sum(float(row[f'{unit}_utilization'] or 0) * int(row['calls']) for row in rows) / calls:.0%}"

    proved, moved = sum(row["status"] == "optimal" for row in rows), sum(int(row["images_moved"]) for row in rows)
    slowest = max(float(row["seconds"]) for row in rows)
    return [calls, proved, moved, busy("poc"), busy("alu"), f"{total_seconds(rows):.3f}", f"{slowest:.3f}"]


def reference_lines(binary: Path, programs: Path, variants: Sequence[str], family: str) -> Iterator[list[object]]:
    for options in variants:
        result = run(binary, programs, "-j", 1, *options.split(), study="spoc")
        for solver in ("list-mapper", "optimal-mapper"):
            rows = [row for row in result.of(solver) if row["instance"].startswith(family)]
            yield [options or "none", solver, *totals(rows)]


def tangle(size: int, reach: int) -> Graph:
    """Each operation reads the last image, and a binary one also another of the last `reach`."""
    draw, ops = random.Random(size), []
    for index in range(size):
        op: Graph = {"out": f"t{index + 1}", "in": [f"t{index}"]}
        if draw.random() < 0.6:
            op |= {"op": draw.choice(["erode_8c", "dilate_8c"]), "params": ["k"]}
        else:
            op["op"] = draw.choice(["addsat", "mul"])
            op["in"].append(f"t{draw.randint(max(0, index - reach), index)}")
        ops.append(op)
    return {"inputs": ["t0"], "outputs": [f"t{size}"], "ops": ops}


def scaling_lines(binary: Path, folder: Path) -> Iterator[list[object]]:
    for reach in (4, 10**6):
        before = None
        for size in (1_000, 10_000, 100_000):
            programs = write_lines(folder / "programs.jsonl", [tangle(size, reach)] * REPEATS)
            rows = run(binary, programs, "-j", 1, "--solvers", "list-mapper", study="spoc").rows
            best = min(float(row["seconds"]) for row in rows)
            ratio = f"{best / before:.1f}" if before else ""
            yield ["the last 4" if reach == 4 else "any", size, rows[0]["calls"], f"{1000 * best:.2f}", ratio]
            before = best


def main() -> None:
    arguments = spoc_parser(__doc__)
    arguments.add_argument("--only", choices=["totals", "depths", "scaling"])
    options = arguments.parse_args()
    keep_to_one_core()
    programs = options.reference / "pips-programs.jsonl"
    header = ["options", "solver", "calls", "proved", "images moved", "POCs", "ALUs", "seconds", "slowest"]
    if options.only in (None, "totals"):
        print_table(header, reference_lines(options.binary, programs, ["", "--no-simplify"], ""))
    if options.only in (None, "depths"):
        depths = [f"--depth {depth}" for depth in (4, 8, 16)]
        print_table(header, reference_lines(options.binary, programs, depths, "apps/"))
    if options.only in (None, "scaling"):
        with tempfile.TemporaryDirectory() as folder:
            columns = ["operands from", "operations", "calls", "ms", "ratio"]
            print_table(columns, scaling_lines(options.binary, Path(folder)))


if __name__ == "__main__":
    main()
