#!/usr/bin/env python3
"""Holds Advice against the clock: safe pairs are timed before and after fusion, in and out of cache.

Each kernel is built by gcc and gfortran at -O3 -march=native, in a file of its own. The two versions take
turns, and each keeps its best time. A figure is the time before over the time after, so above 1 is faster.
Each cell has that of C, and then that of Fortran.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import common

ARRAYS = "abcdefgh"
# The elements in each array, and how many of them its start lies past a cache line. `malloc` promises only 2.
SIZES = {"L1, aligned": (528, 0), "L1": (528, 2), "L2": (8208, 2), "memory": (8_000_000, 2)}
WIDTH = 32


def wide(target: str, first: int) -> str:
    """A body with many constants of its own, which stay in registers."""
    return f"{target}[i] = " + " + ".join(f"0.{first + k}*{'ab'[k % 2]}[i+{k // 2}]" for k in range(6))


# Two bodies. `a[i]` is an element; `a[j,i]` is one in column i, inside a loop over j; `s` and `t` are scalars.
KERNELS = {
    "producer and consumer": ("a[i] = b[i] + c[i]", "d[i] = a[i]*c[i]"),
    "scale twice": ("a[i] = 0.5*a[i]", "a[i] = a[i] + 0.25"),
    "axpy and square": ("a[i] = 0.5*a[i] + 0.3*b[i]", "c[i] = a[i]*a[i]"),
    "sum and difference": ("c[i] = a[i] + b[i]", "d[i] = a[i] - b[i]"),
    "complex product": ("e[i] = a[i]*c[i] - b[i]*d[i]", "f[i] = a[i]*d[i] + b[i]*c[i]"),
    "clear and accumulate": ("a[i] = 0.0", "a[i] = a[i] + b[i]*c[i]"),
    "copy and update": ("b[i] = a[i]", "a[i] = 0.5*a[i] + 0.25*c[i]"),
    "two copies": ("b[i] = a[i]", "c[i] = a[i]"),
    "leapfrog": ("b[i] = 0.9*b[i] + 0.01*c[i]", "a[i] = 0.9*a[i] + 0.01*b[i]"),
    "triad chain": ("a[i] = b[i] + 0.3*c[i]", "d[i] = a[i] + 0.3*e[i]"),
    "two stencils, one input": ("b[i] = a[i-1] + a[i+1]", "c[i] = a[i+1] - a[i-1]"),
    "stencil and scale": ("b[i] = a[i-1] + a[i] + a[i+1]", "c[i] = b[i]*d[i]"),
    "read ahead, then write": ("b[i] = a[i+1] - a[i]", "a[i] = 0.5*c[i]"),
    "division and product": ("c[i] = a[i]/b[i]", "d[i] = c[i]*a[i]"),
    "polynomial in two steps": ("b[i] = (0.1*a[i] + 0.2)*a[i] + 0.3", "b[i] = (b[i]*a[i] + 0.4)*a[i] + 0.5"),
    "temporary in each": ("t = a[i] + b[i]; c[i] = t*t", "t = a[i] - b[i]; d[i] = t*c[i]"),
    "six streams": ("a[i] = b[i]*c[i] + d[i]", "e[i] = a[i]*f[i] + d[i]"),
    "eight streams": ("a[i] = b[i]*c[i] + d[i]*g[i]", "e[i] = a[i]*f[i] + h[i]"),
    "two sums of one array": ("s = s + a[i]", "t = t + a[i]*a[i]"),
    "two dot products": ("s = s + a[i]*b[i]", "t = t + a[i]*c[i]"),
    "two recurrences": ("a[i] = 0.5*a[i-1] + c[i]", "b[i] = 0.5*b[i-1] + c[i]"),
    "branch after map": ("b[i] = a[i] - 0.5", "if (b[i] > 0.0) c[i] = b[i]"),
    "two branches": ("if (a[i] > 0.5) b[i] = a[i]", "if (a[i] < 0.6) c[i] = a[i]"),
    "exponential and sine": ("b[i] = exp(a[i])", "c[i] = sin(b[i])"),
    "columns, map and map": ("a[j,i] = b[j,i] + c[j,i]", "d[j,i] = a[j,i]*b[j,i]"),
    "columns, stencil and map": ("b[j,i] = a[j,i-1] + a[j,i+1]", "c[j,i] = b[j,i] - a[j,i]"),
    "columns, update in place": ("a[j,i] = 0.5*a[j,i] + b[j,i]", "a[j,i] = 0.25*a[j,i]"),
    "unrelated maps": ("a[i] = 0.5*b[i]", "c[i] = 0.5*d[i]"),
    "unrelated fills": ("a[i] = 0.0", "b[i] = 0.0"),
    "unrelated sums": ("s = s + a[i]", "t = t + b[i]"),
    "wide bodies": (wide("c", 11), wide("d", 31)),
    "map and sum": ("a[i] = b[i]*c[i]", "s = s + a[i]"),
    "map and recurrence": ("a[i] = b[i]*c[i]", "d[i] = 0.5*d[i-1] + a[i]"),
    "read behind": ("a[i] = b[i] + c[i]", "d[i] = a[i] + a[i-1]"),
    "map and exponential": ("a[i] = b[i]*c[i]", "d[i] = exp(a[i])"),
}

DRIVER = f"""#include <stdio.h>
#include <stdlib.h>
#include <time.h>
typedef void kernel(int *, double *, double *{", double *" * len(ARRAYS)});
kernel before, after;
int main(int count, char **words) {{
    int n = atoi(words[1]), rounds = 1 + 4000000 / n;
    double *x[{len(ARRAYS)}], s = 0, t = 0, best[2] = {{1e9, 1e9}};
    for (int k = 0; k < {len(ARRAYS)}; k++) {{
        /* Starts that differ within a page keep loads from waiting on unrelated stores. */
        x[k] = (double *)aligned_alloc(4096, 8 * (size_t)n + 16384) + 64 * k + {2 * WIDTH} + atoi(words[2]);
        for (int i = -{WIDTH}; i < n + {WIDTH}; i++) x[k][i] = 0.25 + (i + {WIDTH}) % 64 / 128.0;
    }}
    for (int turn = 0; turn < 18; turn++) {{
        struct timespec start, end;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
        for (int round = 0; round < rounds; round++)
            (turn % 2 ? after : before)(&n, &s, &t{"".join(f", x[{k}]" for k in range(len(ARRAYS)))});
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
        double taken = end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
        if (taken < best[turn % 2]) best[turn % 2] = taken;
    }}
    printf("%f\\n", best[0] / best[1]);
}}
"""


def in_c(bodies: tuple[str, str]) -> str:
    is_nest = "[j," in bodies[0]
    header = f"for (int i = 1; i < n / {WIDTH} - 1; i++) for (int j = 0; j < {WIDTH}; j++)"
    header = header if is_nest else "for (int i = 8; i < n - 8; i++)"
    loops = "".join(f"{header} {{ {body}; }}\n" for body in bodies)
    loops = re.sub(r"\[j,([^\]]*)\]", rf"[(\1)*{WIDTH} + j]", loops)
    arrays = ", ".join(f"double *restrict {name}" for name in ARRAYS)
    head = f"#include <math.h>\nvoid before(int *size, double *x, double *y, {arrays}) {{\n"
    return f"{head}int n = *size;\ndouble s = 0, t = 0;\n{loops}*x = s, *y = t;\n}}\n"


def in_fortran(bodies: tuple[str, str]) -> str:
    is_nest = "[j," in bodies[0]
    header, end = (f"do i = 2, n/{WIDTH} - 1\ndo j = 1, {WIDTH}", "end do\n" * 2)
    header, end = (header, end) if is_nest else ("do i = 9, n - 8", "end do\n")
    loops = "".join(f"{header}\n{body}\n{end}" for body in bodies).replace("[", "(").replace("]", ")")
    loops = re.sub(r"(\d\.\d+)", r"\1d0", loops).replace(" + 0.", " &\n + 0.")
    shape = f"{WIDTH}, *" if is_nest else "*"
    head = f"subroutine before(n, x, y, {', '.join(ARRAYS)}) bind(c)\ninteger :: n, i, j\nreal(8) :: x, y, s, t\n"
    return f"{head}real(8), dimension({shape}) :: {', '.join(ARRAYS)}\ns = 0; t = 0\n{loops}x = s; y = t\nend\n"


def measure(binary: Path, source: Path) -> tuple[int, str, list[float]]:
    """The Advice, its reason, and the speed-up at each size."""
    pair = json.loads(subprocess.check_output([binary, "fuse", source, "--json"]))["pairs"][0]
    at = f"{pair['line1']},{pair['line2']}"
    fused = subprocess.check_output([binary, "fuse", source, "--at", at, "--apply"], stderr=subprocess.DEVNULL)
    (after := source.with_stem("after")).write_bytes(fused.replace(b"before", b"after"))
    build: list[str | Path] = ["gfortran", "-O3", "-march=native", "-w", "driver.o", source, after, "-lm"]
    subprocess.run(build, check=True, cwd=source.parent)
    printed = [subprocess.check_output([source.parent / "a.out", *map(str, size)]) for size in SIZES.values()]
    return pair["advice"], pair["reason"], [float(ratio) for ratio in printed]


def main() -> None:
    binary = common.parser(__doc__).parse_args().binary.resolve()
    common.keep_to_one_core()
    lines, advised = [], []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "driver.c").write_text(DRIVER)
        subprocess.run(["gcc", "-O2", "-c", "driver.c"], check=True, cwd=scratch)
        for kernel, bodies in KERNELS.items():
            (scratch / "before.c").write_text(in_c(bodies))
            (scratch / "before.f90").write_text(in_fortran(bodies))
            results = [measure(binary, scratch / f"before.{extension}") for extension in ("c", "f90")]
            verdicts = " / ".join(dict.fromkeys(f"{code} {reason}" for code, reason, _ in results))
            ratios = zip(results[0][2], results[1][2], strict=True)
            lines.append([kernel, verdicts, *(f"{of_c:.2f}, {of_fortran:.2f}" for of_c, of_fortran in ratios)])
            advised += [speed_ups for code, _, speed_ups in results if code == 1]
    common.print_table(["kernel", "Advice", *SIZES], lines)
    for at, size in enumerate(SIZES):
        slower, faster = sum(1 / each[at] > 1.05 for each in advised), sum(each[at] > 1 for each in advised)
        print(f"With Advice = 1, {size}: {faster} of {len(advised)} are faster, and {slower} more than 5% slower.")


if __name__ == "__main__":
    main()
