#!/usr/bin/env python3
"""Times the fusion study beside fparser, and as a routine grows. Everything runs on one core.

Give it folders of fixed-form Fortran, such as LAPACK's SRC and BLAS/SRC. Both tools get the `.f` files
directly in them. highwater's time is a whole `run`; fparser only parses. Needs `pip install fparser`.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import common


def study_seconds(binary: Path, path: Path) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as results:
            started = time.perf_counter()
            subprocess.run([binary, "run", path, "-j", "1", "-o", results], check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - started)
    return min(times)


def peer_seconds(files: list[Path]) -> tuple[float, int]:
    """Also counts the files that fparser refuses."""
    from fparser.common.readfortran import FortranFileReader
    from fparser.two.parser import ParserFactory
    from fparser.two.symbol_table import SYMBOL_TABLES
    from fparser.two.utils import FparserException

    parse, refused, started = ParserFactory().create(std="f2008"), 0, time.perf_counter()
    for file in files:
        try:
            parse(FortranFileReader(str(file), ignore_comments=True))
        except FparserException:
            refused += 1
        SYMBOL_TABLES.clear()
    return time.perf_counter() - started, refused


def shared_arrays(loops: int) -> tuple[str, str]:
    body = "".join(f"t = {k}.0\ndo i = 1, n\na(i) = t*a(i) + b(i+{k % 3})\nend do\n" for k in range(loops))
    return "f90", f"subroutine s(n, a, b)\nreal a(n), b(n+2)\n{body}end\n"


def own_arrays(loops: int) -> tuple[str, str]:
    declarations = "".join(f"integer a{k}(n)\n" for k in range(loops + 1))
    body = "".join(f"do i{k} = 1, n\nif (a{k}(i{k}) > 0) a{k + 1}(i{k}) = a{k}(i{k})\nend do\n" for k in range(loops))
    return "f90", f"subroutine s(n)\n{declarations}{body}end\n"


def pointers(loops: int) -> tuple[str, str]:
    body = "".join(f"for (int i = 0; i < n; i++) {{ double t = a[i]; b[i] += t * {k}; }}\n" for k in range(loops))
    return "c", f"void s(int n, double *restrict a, double *restrict b) {{\n{body}}}\n"


def growth(binary: Path, scratch: Path) -> Iterator[list[str]]:
    shapes: list[Callable[[int], tuple[str, str]]] = [shared_arrays, own_arrays, pointers]
    for shape in shapes:
        seconds = []
        for loops in (1_000, 10_000, 100_000):
            extension, text = shape(loops)
            (file := scratch / f"grown.{extension}").write_text(text)
            seconds.append(study_seconds(binary, file))
        ratios = [f"{large / small:.1f}x" for small, large in zip(seconds, seconds[1:], strict=False)]
        yield [shape.__name__.replace("_", " "), *(f"{taken:.2f}" for taken in seconds), ", ".join(ratios)]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    arguments = parser.parse_args()
    common.keep_to_one_core()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = []
        for number, folder in enumerate(arguments.folders):
            (copy := scratch / "corpus" / str(number)).mkdir(parents=True)
            files += [Path(shutil.copy(file, copy)) for file in sorted(folder.glob("*.f"))]
        if files:
            lines = sum(file.read_bytes().count(b"\n") for file in files)
            ours, (theirs, refused) = study_seconds(arguments.binary, scratch / "corpus"), peer_seconds(files)
            row = [len(files), lines, f"{ours:.2f}", f"{theirs:.1f}", refused, f"{theirs / ours:.0f}x"]
            common.print_table(["files", "lines", "highwater (s)", "fparser (s)", "it refused", "ratio"], [row])
        header = ["one routine", "1,000 loops (s)", "10,000", "100,000", "each step"]
        common.print_table(header, growth(arguments.binary, scratch))


if __name__ == "__main__":
    main()
