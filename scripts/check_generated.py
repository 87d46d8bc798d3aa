#!/usr/bin/env python3
"""Holds Safe and Apply to the compilers: random pairs of loops are run before and after fusion.

Each routine runs on ten inputs, and every bit that it leaves or prints must be the same. As a check on the
check, pairs with Safe = -1 are fused by force, and most of them must then differ. Needs gfortran, gcc and git.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import common
from pairs import c, fortran
from pairs.generate import Generator

BATCH = 600
COMPILERS = {
    "f": ["gfortran", "-std=legacy", "-fcheck=bounds"],
    "f90": ["gfortran", "-std=legacy", "-fcheck=bounds"],
    "c": ["gcc", "-std=c11", "-pedantic-errors"],
}


def outputs(source: Path) -> dict[str, str]:
    """What each routine of a program printed."""
    command = [*COMPILERS[source.suffix[1:]], "-O0", "-ffp-contract=off", "-w", source.name, "-o", "program"]
    subprocess.run(command, check=True, cwd=source.parent)
    printed = subprocess.run([source.parent / "program"], check=True, capture_output=True, text=True).stdout
    return {part.split()[0]: part for part in printed.split("routine ")[1:]}


def check_batch(binary: Path, source: Path, random: Random, tally: Counter[str]) -> None:
    speller = c.Speller(random) if source.suffix == ".c" else fortran.Speller(random, source.suffix == ".f")
    routines = {number: Generator(random).routine() for number in range(BATCH)}
    texts = {number: speller.routine(f"r{number}", routine) for number, routine in routines.items()}
    source.write_text(speller.prelude() + "".join(texts.values()))
    listing = subprocess.run([binary, "fuse", source, "--json"], check=True, stdout=subprocess.PIPE).stdout
    outermost: dict[int, dict[str, object]] = {}
    for pair in sorted(json.loads(listing)["pairs"], key=lambda pair: pair["depth"]):
        outermost.setdefault(int(pair["routine"][1:]), pair)
    tally["generated"] += len(outermost)

    for safe, option, most in [(1, "--all-safe", BATCH), (-1, "--force", BATCH // 20)]:
        chosen = [number for number, pair in outermost.items() if (pair["check"], pair["safe"]) == (1, safe)][:most]
        program = speller.prelude() + "".join(texts[number] for number in chosen)
        source.write_text(program)
        command = [str(binary), "fuse", source.name, "--diff", option]
        fused = subprocess.run(command, capture_output=True, text=True, cwd=source.parent)
        if fused.returncode != 0:
            sys.exit(fused.stderr)
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], input=fused.stdout, text=True, check=True, cwd=source.parent
        )
        driver = speller.driver({number: routines[number] for number in chosen})
        results = []
        for text in (program, source.read_text()):
            source.write_text(text + driver)
            results.append(outputs(source))
        differing = [number for number in chosen if results[0][str(number)] != results[1][str(number)]]
        if safe == -1:
            tally.update(forced=len(chosen), forced_differ=len(differing))
            continue
        if differing or int(fused.stderr.split()[1]) < len(chosen):
            sys.exit(f"{fused.stderr}These differ once fused:\n" + "".join(texts[number] for number in differing))
        shared = [set(str(outermost[n]["shared_arrays"]).split()) & routines[n].written_arrays for n in chosen]
        tally.update({"safe": len(chosen), source.suffix: len(chosen), "sharing": sum(map(bool, shared))})


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--pairs", type=int, default=10_000, help="how many safe pairs to run, at least")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random, tally = Random(arguments.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        while tally["safe"] < arguments.pairs:
            for extension in ("c", "f", "c", "f90"):
                check_batch(arguments.binary.resolve(), Path(scratch) / f"pairs.{extension}", random, tally)
    print(
        f"Of {tally['generated']} pairs, {tally['safe']} had Safe = 1 (C {tally['.c']}, fixed form {tally['.f']}, "
        f"free form {tally['.f90']}), {tally['sharing']} of them sharing a written array. No bit differs.\n"
        f"Of {tally['forced']} pairs with Safe = -1 that were fused by force, {tally['forced_differ']} differ."
    )
    if 3 * tally["sharing"] < tally["safe"] or 2 * tally["forced_differ"] < tally["forced"]:
        sys.exit("too few pairs share a written array, or too few forced fusions differ")


if __name__ == "__main__":
    main()
