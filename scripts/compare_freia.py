#!/usr/bin/env python3
"""Compares the C reader with the reference programs, on the C sources that those were made from.

VALIDATION is the folder `validation` of PIPS's sources. Programs are compared as data flow: names and
copies do not count, but waits for measures do, and so does each number or kernel that the reference
spells out. The C that is regenerated for each file must compile.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from common import Graph, compiles, read_lines, spoc_parser

APPLICATIONS = {name: name for name in "anr999 antibio burner deblocking oop retina toggle".split()}
APPLICATIONS["lp"] = "licensePlate"
TRUTH = {"true": "1", "false": "0"}


@dataclass
class Flow:
    """Each image and measure as a number that depends only on how it is computed."""

    outputs: set[int] = field(default_factory=set)
    measures: set[int] = field(default_factory=set)
    operations: set[int] = field(default_factory=set)
    constants: set[tuple[int, int, str]] = field(default_factory=set)


def flow_of(program: Graph, numbers: dict[object, int]) -> Flow:
    flow, inputs = Flow(), dict[str, int]()
    images: dict[str, int | str] = {name: name for name in program["inputs"]}
    waits: dict[str, frozenset[int]] = {}

    def number(image: int | str) -> int:
        return image if isinstance(image, int) else -1 - inputs.setdefault(image, len(inputs))

    for op in program["ops"]:
        params = op.get("params", [])
        awaited = frozenset(it for name in re.findall(r"\w+", " ".join(params)) for it in waits.get(name, ()))
        if op["op"] == "copy":
            images[op["out"]] = images[op["in"][0]]
        elif not op["op"].startswith("scalar"):
            key = (op["op"], *(number(images[name]) for name in op.get("in", [])), awaited)
            own = numbers.setdefault(key, len(numbers))
            flow.operations.add(own)
            for position, text in enumerate(params):
                value = str(program.get("kernels", {}).get(text) or TRUTH.get(text, text))
                if re.fullmatch(r"-?\d+|\[.*", value):
                    flow.constants.add((own, position, value))
            if "out" in op:
                images[op["out"]] = own
            else:
                flow.measures.add(own)
                awaited = frozenset([own])
        waits.update((re.findall(r"\w+", result)[0], awaited) for result in op.get("results", []))
    flow.outputs = {number(images[name]) for name in program["outputs"]}
    return flow


def verdict(theirs: Flow, ours: Flow) -> str:
    if (theirs.operations, theirs.measures) != (ours.operations, ours.measures):
        return "4 other operations"
    if not theirs.constants <= ours.constants:
        return "3 other constants"
    if theirs.outputs == ours.outputs:
        return "0 the same"
    return "1 the reference keeps more outputs" if ours.outputs < theirs.outputs else "2 we keep other outputs"


def sources(validation: Path, names: set[str]) -> dict[tuple[str, str], list[str | Path]]:
    """By group and name, the arguments that read a source. A test that is only run at another depth has none."""
    found: dict[tuple[str, str], list[str | Path]] = {}
    for name in sorted(names):
        folder, _, stem = name.rpartition("/")
        for place in (folder, f"{folder}.sub"):
            if (file := validation / "HardwareAccelerator" / place / f"{stem}.c").is_file():
                found["flat tests", name] = [file]
    original = validation / "Transformations/Freia.sub"
    folders = [*sorted(original.glob("freia.src/*/include")), original / "freia.src/misc/src"]
    for name, stem in APPLICATIONS.items():
        found["applications", f"apps/{name}"] = [original / f"{stem}.c", *(f"-I{folder}" for folder in folders)]
    return found


def main() -> int:
    arguments = spoc_parser(__doc__)
    arguments.add_argument("validation", type=Path)
    options = arguments.parse_args()
    reference = defaultdict[str, list[Graph]](list)
    for program in read_lines(options.reference / "pips-programs.jsonl"):
        reference[program["name"].split(".dag")[0]].append(program)

    verdicts, compiled = defaultdict[tuple[str, str], list[str]](list), Counter[tuple[str, bool]]()
    for (group, name), source in sources(options.validation, set(reference)).items():
        command = [options.binary, "spoc", *source, "--depth", str(reference[name][0]["depth"])]
        plain = [*command, "--no-simplify", "--solver", "list-mapper", "--json"]
        read = json.loads(subprocess.run(plain, stdout=subprocess.PIPE, check=False).stdout)
        numbers: dict[object, int] = {}
        ours = [flow_of(program["mapping"]["program"], numbers) for program in read["programs"]]
        for program in reference[name]:
            theirs = flow_of(program, numbers)
            best = min((verdict(theirs, flow) for flow in ours), default="5 not read")
            verdicts[group, best].append(program["name"])
        with tempfile.TemporaryDirectory() as scratch:
            code = subprocess.run([*command, "--c"], capture_output=True, check=False).stdout
            compiled[group, bool(code) and compiles(options.binary, code, Path(scratch))] += bool(ours)

    for (group, kind), names in sorted(verdicts.items()):
        print(f"{group}, {kind[2:]}: {len(names)}", *(names if kind[0] != "0" else []))
    for (group, is_fine), count in sorted(compiled.items()):
        print(f"{group}, regenerated C that {'compiles' if is_fine else 'does not compile'}: {count} files")
    return int(any(count and not is_fine for (_, is_fine), count in compiled.items()))


if __name__ == "__main__":
    sys.exit(main())
