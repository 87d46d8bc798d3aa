#!/usr/bin/env python3
"""Checks the SPoC study on the reference programs: mappings, totals, proofs and regenerated C."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Row, compiles, read_csv, read_lines, run, spoc_parser

MOST_CALLS = {"best_known": 725, "best_known_no_simplify": 745}
LEAST_PROVED = 313
BASELINE_TOLERANCE = 0.02


def total(rows: list[Row], column: str) -> int:
    return sum(int(row[column]) for row in rows)


def study_faults(binary: Path, reference: Path, best_known: str, folder: Path) -> Iterator[str]:
    programs, expected = reference / "pips-programs.jsonl", read_csv(reference / "pips-expected.csv")
    algebra = [] if best_known == "best_known" else ["--no-simplify"]
    result = run(binary, programs, "--witnesses", "--timeout", "10s", *algebra, folder=folder, study="spoc")
    optimal, listed, pips = result.of("optimal-mapper"), result.of("list-mapper"), total(expected, "pips_calls")
    proved = sum(row["status"] == "optimal" for row in optimal)
    calls, baseline = total(optimal, "calls"), total(listed, "calls")
    print(*algebra, f"PIPS {pips}, list-mapper {baseline}, optimal-mapper {calls}, {proved} proved", flush=True)

    if not len(optimal) == len(listed) == len(expected):
        yield f"{len(result.rows)} rows for {len(expected)} programs"
    yield from (f"{row['instance']}: not verified" for row in result.rows if row["verified"] != "true")
    by_name = {row["instance"]: row for row in optimal}
    for case in expected:
        row = by_name[case["instance"]]
        # Without algebra, a program that PIPS simplified is another program.
        is_comparable = not algebra or case["pips_simplified"] != "true"
        if is_comparable and int(row["calls"]) > int(case["pips_calls"]):
            yield f"{case['instance']}: {row['calls']} calls, but PIPS makes {case['pips_calls']}"
        if algebra and int(row["lower_bound"]) > int(case[best_known]):
            yield f"{case['instance']}: the bound {row['lower_bound']} is above a known mapping"
        if int(row["calls"]) != int(case[best_known]):
            print(f"  {case['instance']}: {row['calls']} calls ({row['status']}), best known {case[best_known]}")
    if calls > MOST_CALLS[best_known]:
        yield f"{calls} calls in all, not at most {MOST_CALLS[best_known]}"
    if proved < LEAST_PROVED:
        yield f"{proved} proved, not at least {LEAST_PROVED}"
    if not algebra and abs(baseline - pips) > BASELINE_TOLERANCE * pips:
        yield f"list-mapper makes {baseline} calls, too far from PIPS's {pips}"

    mappings = folder / "mappings.jsonl"
    keys = ("instance", "solver", "depth", "calls")
    if [[str(it[key]) for key in keys] for it in read_lines(mappings)] != [
        [it[key] for key in keys] for it in result.rows
    ]:
        yield "rows and mappings differ"
    checker = [sys.executable, "-B", reference / "check_mappings.py", *algebra, mappings, programs]
    if subprocess.run(list(map(str, checker)), check=False).returncode:
        yield "the independent checker refused the mappings"
    code = subprocess.check_output([binary, "spoc", programs, "--c", *algebra])
    if code.count(b"spoc_call(") != calls or not compiles(binary, code, folder):
        yield "the regenerated C has other calls, or does not compile"


def main() -> int:
    options = spoc_parser(__doc__).parse_args()
    faults: list[str] = []
    for best_known in MOST_CALLS:
        with tempfile.TemporaryDirectory() as folder:
            faults += study_faults(options.binary, options.reference, best_known, Path(folder))
    # The binary reads no mapping, so an example program holds PIPS's own to our checker.
    example = ["cargo", "run", "--quiet", "--locked", "--example", "check_mappings", "--"]
    files = [str(options.reference.resolve() / f"pips-{kind}.jsonl") for kind in ("mappings", "programs")]
    if subprocess.run([*example, *files], cwd=ROOT, check=False).returncode:
        faults.append("our checker refused a mapping of PIPS's, or accepted a damaged one")
    print(*faults, f"spoc: {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
