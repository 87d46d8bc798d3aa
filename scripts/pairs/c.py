"""Spells routines in C, in several styles."""

import re
from collections.abc import Iterator
from random import Random

from .generate import REACH, Assign, Call, Fill, If, Loop, Routine, Statement

PARAMETERS = (
    "int n, int k, int *restrict m_, double *restrict s_, double *restrict t_, double *{0} a, double *{0} b, "
    "double *{0} c, double (*restrict u)[WIDTH], double (*restrict v)[WIDTH], const int *restrict ix, "
    "struct pair *restrict r"
)

HELPERS = f"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define Z {REACH}
#define WIDTH (2 * Z + 5)
#define max(x, y) ((x) > (y) ? (x) : (y))
#define mod(x, y) ((x) % (y))
#define ahead(at) b[(at) + 1]
#define EACH(at, from, to) for (at = from; at <= to; at++)
struct pair {{ double x, y; }};
static double g[WIDTH], total;
static void scale(double *x) {{ *x = 0.5 * *x + 0.125; }}
static void put(double *x, int at, double value) {{ x[at] = value + x[at - 1]; }}
static void tally(int at) {{ total = 0.5 * total + g[Z + at]; }}
static int next(int at) {{ return at + 1; }}
"""

DRIVER = f"""static unsigned long hash;
static void mix(const void *cells, size_t size) {{
    for (size_t at = 0; at < size / 8; at++) {{
        unsigned long cell;
        memcpy(&cell, (const char *)cells + 8 * at, 8);
        hash = (hash << 7 | hash >> 57) ^ cell;
    }}
}}
static void try(int number, void routine({PARAMETERS.format("")}), int overlaps) {{
    static double a[WIDTH], b[WIDTH], c[WIDTH], u[WIDTH][WIDTH], v[WIDTH][WIDTH];
    static struct pair r[WIDTH];
    static int ix[WIDTH];
    printf("routine %d\\n", number);
    for (int trial = 0; trial < 10; trial++) {{
        int m = 1;
        double s = 0.3, t = 0.7;
        total = 0;
        for (int at = 0; at < WIDTH; at++) {{
            a[at] = (at * 37 + trial) % 101 / 101.0, b[at] = (at * 53 + 7 * trial) % 103 / 103.0;
            c[at] = a[at] * b[at], g[at] = 1 - a[at], r[at] = (struct pair){{b[at], c[at]}};
            ix[at] = (at * 7 + trial) % 5;
            for (int other = 0; other < WIDTH; other++)
                u[at][other] = a[at] + 0.01 * other, v[at][other] = b[at] + 0.03 * other;
        }}
        double *middle = a + Z + 2, *second = overlaps ? middle + trial % 3 - 1 : b + Z;
        routine(trial * 5 % 9, trial % 5 - 2, &m, &s, &t, middle, second, overlaps && trial % 2 ? second + 1 : c + Z,
                u + Z, v + Z, ix + Z, r + Z);
        hash = m;
        mix(a, sizeof a), mix(b, sizeof b), mix(c, sizeof c), mix(u, sizeof u), mix(v, sizeof v);
        mix(g, sizeof g), mix(r, sizeof r), mix(&s, 8), mix(&t, 8), mix(&total, 8);
        printf("%lu\\n", hash);
    }}
}}
"""


def expression(text: str) -> str:
    text = re.sub(r"\b([uv])\[([^;]*);", r"\1[@\2;", text)
    while match := re.search(r"\[@([^;]*);((?:[^\[\]]|\[[^\]]*\])*)\]", text):
        text = f"{text[: match.start()]}[{match[2]}][Z + {match[1]}]{text[match.end() :]}"
    return re.sub(r"\bg\[", "g[Z + ", text)


class Speller:
    def __init__(self, random: Random) -> None:
        self.random = random

    def block(self, head: str, body: list[Statement], declares: str = "") -> Iterator[str]:
        inner = list(self.statements(body))
        if len(body) == 1 and not declares and not isinstance(body[0], If) and self.random.random() < 0.5:
            yield from [f"{head} {inner[0]}", *inner[1:]] if self.random.random() < 0.3 else [head, *inner]
        else:
            yield from [f"{head} {{" + self.random.choice(["", "", " // remark"]), *[declares] * bool(declares)]
            yield from [*(f"    {line}" for line in inner), "}" + self.random.choice(["", "", " /* remark */"])]

    def statements(self, body: list[Statement]) -> Iterator[str]:
        for statement in body:
            match statement:
                case Assign(target, value) if value.startswith(f"{target} + ") and self.random.random() < 0.5:
                    yield expression(f"{target} += {value.removeprefix(f'{target} + ')}") + ";"
                case Assign(target, value):
                    yield f"{expression(target)} = {expression(value)};"
                case Fill(array, start, end, value):
                    yield f"for (int at = {start}; at <= {end}; at++) {array}[at] = {expression(value)};"
                case Call("cycle", _):
                    yield "continue;"
                case Call("print", arguments):
                    yield f'printf("%a\\n", {expression(arguments[0])});'
                case Call(name, arguments):
                    yield f"{name}({'&' * (name == 'scale')}{', '.join(map(expression, arguments))});"
                case If(condition, then, otherwise):
                    yield from self.block(f"if ({expression(condition)})", then)
                    yield from self.block("else", otherwise) if otherwise else []
                case Loop():
                    shadow = self.random.choice(["double tmp = 0.375;", "int l = 2;"])
                    yield from self.block(self.header(statement), statement.body, shadow * (self.random.random() < 0.1))

    def header(self, loop: Loop) -> str:
        i, is_down = loop.index, loop.step.startswith("-")
        if loop.step == "1" and self.random.random() < 0.1:
            return f"EACH({i}, {loop.start}, {loop.limit})"
        tests = [f"{i} >= {loop.limit}", f"{i} > {loop.limit} - 1"]
        tests = tests if is_down else [f"{i} <= {loop.limit}", f"{i} < {loop.limit} + 1", f"{loop.limit} >= {i}"]
        steps = [f"{i} += {loop.step}", f"{i} = {i} + {loop.step}"] + [f"{i}++", f"++{i}"] * (loop.step == "1")
        declaration = self.random.choice(["", "", "int ", "int ", "long "])
        return f"for ({declaration}{i} = {loop.start}; {self.random.choice(tests)}; {self.random.choice(steps)})"

    def routine(self, name: str, routine: Routine) -> str:
        lines = [
            "int i = 0, j = 0, l = 0, counter = 0, round, p = 0, q = 0, last = n, stride = abs(k) + 1, m = *m_;",
            f"double tmp = 0.5, w[4] = {{0, 0.25, 0.25, 0.25}}, s = *s_, t = *t_, *view = a + {routine.view_offset};",
            *self.statements(routine.body),
            "*m_ = m, *s_ = s, *t_ = t;",
        ]
        parameters = PARAMETERS.format("" if routine.overlaps else "restrict")
        return f"void {name}({parameters})\n{{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"

    def prelude(self) -> str:
        return HELPERS

    def driver(self, routines: dict[int, Routine]) -> str:
        calls = "".join(f"    try({n}, r{n}, {int(routine.overlaps)});\n" for n, routine in routines.items())
        return f"{DRIVER}int main(void)\n{{\n{calls}}}\n"
