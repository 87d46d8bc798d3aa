#!/usr/bin/env python3
"""Gives offsets to the real graphs of about 2,000 nodes, and times `exact` with them and without."""

import copy
import random
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from common import Graph, keep_to_one_core, parser, print_table, read_lines, run, tier_file, write_lines

PIPELINE_DEPTHS = {"load": 2, "mul": 2, "fadd": 3, "fsub": 3, "fmul": 3, "call": 3}
REPEATS = 3

# A node's read and write offsets; and a flow edge's latency, from its old one and the least possible.
Offsets = Callable[[Graph, random.Random], tuple[int, int]]
Latency = Callable[[int, int, random.Random], int]


def by_operation(node: Graph, _: random.Random) -> tuple[int, int]:
    return int(node["op"] == "store"), PIPELINE_DEPTHS.get(node["op"], 0)


def at_random(_: Graph, generator: random.Random) -> tuple[int, int]:
    return generator.randint(0, 3), generator.randint(0, 3)


KINDS: dict[str, tuple[Offsets, Latency]] = {
    "by operation, as on a VLIW": (by_operation, lambda old, least, _: max(old, least)),
    "random, 0 to 3": (at_random, lambda old, least, _: max(old, least)),
    "random, with negative latencies": (at_random, lambda _, least, generator: least + generator.randint(1, 2)),
}


def with_offsets(graph: Graph, offsets: Offsets, latency: Latency) -> Graph:
    graph, generator = copy.deepcopy(graph), random.Random(graph["name"])
    nodes = {node["id"]: node for node in graph["nodes"]}
    for node in nodes.values():
        node["read_offset"], node["write_offset"] = offsets(node, generator)
    for edge in graph["edges"]:
        if edge.get("kind", "flow") == "flow":
            least = nodes[edge["from"]]["write_offset"] - nodes[edge["to"]]["read_offset"]
            edge["latency"] = latency(edge.get("latency", 1), least, generator)
    return graph


def time_each(binary: Path, graphs: list[Graph]) -> tuple[list[float], int]:
    """Each graph's least time over the repeats, for all its types; and how many graphs were proved."""
    times: list[list[float]] = []
    with tempfile.TemporaryDirectory() as scratch:
        path = write_lines(Path(scratch, "graphs.jsonl"), graphs)
        for _ in range(REPEATS):
            rows = run(binary, path, "-j", 1, "--solvers", "exact").rows
            by_record = defaultdict[str, float](float)
            for row in rows:
                by_record[row["record"]] += float(row["seconds"])
            times.append(list(by_record.values()))
    unproved = {row["record"] for row in rows if row["status"] != "optimal"}
    return [min(repeats) for repeats in zip(*times, strict=True)], len(graphs) - len(unproved)


def main() -> None:
    options = parser(__doc__).parse_args()
    keep_to_one_core()
    files = (tier_file(options.reference, tier) for tier in ("blocks", "unrolled", "hard"))
    graphs = [graph for path in files for graph in read_lines(path) if 1500 <= len(graph["nodes"]) <= 3000]
    plain, _ = time_each(options.binary, graphs)

    def measure(kind: str) -> list[object]:
        times, proved = time_each(options.binary, [with_offsets(graph, *KINDS[kind]) for graph in graphs])
        ratios = [slow / quick for slow, quick in zip(times, plain, strict=True)]
        within = sum(ratio <= 5 for ratio in ratios)
        figures = (statistics.median(ratios), max(ratios), sum(times) / sum(plain))
        return [kind, f"{proved} of {len(graphs)}", within, *(f"{figure:,.1f}x" for figure in figures)]

    print_table(["offsets", "proved", "within 5x", "median", "worst", "in total"], map(measure, KINDS))


if __name__ == "__main__":
    main()
