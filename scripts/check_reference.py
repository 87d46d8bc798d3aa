#!/usr/bin/env python3
"""Checks the binary on the reference tiers: answers, bounds, witnesses and killing functions."""

import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from common import Graph, Row, parser, read_csv, read_lines, run, tier_file

DEFAULT_SOLVERS = "exact,greedy-k,greedy-k-fast,ilp"
# The baselines finish only on small graphs. `exact` need not prove the last tier in any set time.
PLANS = {
    "tiny": (f"{DEFAULT_SOLVERS},enumerate,ilp-intervals", "1s"),
    "offsets": (f"{DEFAULT_SOLVERS},enumerate", "1s"),
    "loops": (DEFAULT_SOLVERS, "2s"),
    "blocks": (DEFAULT_SOLVERS, "2s"),
    "unrolled": (DEFAULT_SOLVERS, "2s"),
    "hard": (DEFAULT_SOLVERS, "2s"),
    "adversarial": (DEFAULT_SOLVERS, "2s"),
}


def row_faults(row: Row, expected: Row, must_prove: bool) -> Iterator[str]:
    if row["nodes"] != expected["nodes"]:
        yield f"{row['nodes']} nodes, not {expected['nodes']}"
    if row["saturation"] and (row["verified"] != "true" or int(row["saturation"]) > int(expected["upper_bound"])):
        yield f"answer {row['saturation']} is unchecked or above {expected['upper_bound']}"
    if row["upper_bound"] and int(row["upper_bound"]) < int(expected["lower_bound"]):
        yield f"bound {row['upper_bound']} is below {expected['lower_bound']}"
    if row["status"] == "optimal" and row["saturation"] != row["upper_bound"]:
        yield "optimal with a gap"
    if row["solver"] == "exact" and must_prove and row["status"] != "optimal":
        yield "not proved"
    if row["solver"] != "ilp" and row["solver"] != "ilp-intervals" and not row["saturation"]:
        yield "no answer"


def killers_fault(graph: Any, witness: Graph) -> str | None:
    """Holds a witness's killers to the definition of a valid killing function. `graph` is the peer's."""
    graph.select(witness["register_type"])
    if witness["killers"]["kind"] != "killing-function":
        return None if graph.has_offsets() else "a last-reader map without offsets"
    below = [0] * len(graph.nodes)
    for node in reversed(graph.order):
        for successor, _ in graph.successors[node]:
            below[node] |= below[successor] | 1 << successor
    extended = {node: {successor for successor, _ in edges} for node, edges in enumerate(graph.successors)}
    values = witness["killers"]["values"]
    if len({(value["node"], value["value"]) for value in values}) != len(graph.values(witness["register_type"])):
        return "not one killer for each value"
    for value in values:
        key = (graph.index[value["node"]], value["value"])
        readers = set() if key in graph.live_out else graph.readers.get(key, set())
        mask = sum(1 << reader for reader in readers)
        potential = {reader for reader in readers if not below[reader] & mask}
        killer = graph.index.get(value["killer"])
        if killer not in (potential or {None}):
            return f"{value} is no potential killer"
        for other in potential - {killer}:
            extended[other].add(killer)
    try:
        TopologicalSorter(extended).prepare()
    except CycleError:
        return "the killers close a cycle"
    return None


def tier_faults(
    binary: Path, reference: Path, tier: str, unroll: str, expected: list[Row], folder: Path
) -> Iterator[str]:
    import peer

    solvers, timeout = PLANS[tier]
    graphs = tier_file(reference, tier)
    options = ("--solvers", solvers, "--timeout", timeout, "--unroll", unroll, "--witnesses")
    rows = run(binary, graphs, *options, folder=folder).rows
    print(tier, f"x{unroll}", dict(Counter(f"{row['solver']} {row['status']}" for row in rows)), flush=True)

    cases = defaultdict[tuple[str, str], dict[str, Row]](dict)
    for row in rows:
        cases[row["instance"], row["register_type"]][row["solver"]] = row
    if len(rows) != len(expected) * len(solvers.split(",")):
        yield f"{len(rows)} rows for {len(expected)} cases"
    for case in expected:
        by_solver = cases[case["instance"], case["register_type"]]
        for row in by_solver.values():
            for fault in row_faults(row, case, must_prove=tier != "adversarial"):
                yield f"{row['instance']} {row['register_type']} {row['solver']}: {fault}"
        if int(by_solver["exact"]["saturation"]) < int(by_solver["greedy-k"]["saturation"]):
            yield f"{case['instance']}: exact is below greedy-k"

    witnesses = folder / "witnesses.jsonl"
    if subprocess.run(
        [sys.executable, "-B", reference / "check_witnesses.py", witnesses, graphs], check=False
    ).returncode:
        yield "the independent checker refused the witnesses"
    raw = {graph["name"]: graph for graph in read_lines(graphs)}
    fields = ("instance", "register_type", "solver", "saturation")
    answers = Counter(tuple(row[field] for field in fields) for row in rows if row["saturation"])
    graph = None
    for witness in read_lines(witnesses):
        answers[tuple(str(witness[field]) for field in fields)] -= 1
        if graph is None or graph.name != witness["instance"]:
            graph = peer.Graph(raw[witness["instance"]], witness["unroll"])
        if why := killers_fault(graph, witness):
            yield f"{witness['instance']} {witness['register_type']} {witness['solver']}: {why}"
    yield from (f"{answer}: rows and witnesses differ" for answer, surplus in answers.items() if surplus)


def main() -> int:
    arguments = parser(__doc__)
    arguments.add_argument("--tiers", nargs="+", choices=PLANS, default=list(PLANS))
    options = arguments.parse_args()
    sys.path.insert(0, str(options.reference))
    sys.dont_write_bytecode = True

    failed = passed = 0
    for tier in options.tiers:
        by_unroll = defaultdict(list)
        for case in read_csv(options.reference / "graphs" / f"{tier}.csv"):
            by_unroll[case.get("unroll", "1")].append(case)
        for unroll, expected in by_unroll.items():
            with tempfile.TemporaryDirectory() as folder:
                faults = list(tier_faults(options.binary, options.reference, tier, unroll, expected, Path(folder)))
            print(*faults[:20], sep="\n", end="\n" if faults else "")
            failed, passed = failed + bool(faults), passed + (not faults)
    print(f"reference: {passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
