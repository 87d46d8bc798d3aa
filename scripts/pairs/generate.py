"""A routine with two loops, as a tree that either language can spell.

Expressions are text in a small common notation: `a[i+1]` and `u[i;j]` are elements, `r[i].x` is a component,
and `max`, `mod` and `abs` are what they are in Fortran. Every subscript stays within -REACH..REACH.
"""

from dataclasses import dataclass, field
from random import Random

REACH = 60


@dataclass
class Assign:
    target: str
    value: str


@dataclass
class If:
    condition: str
    then: list["Statement"]
    otherwise: list["Statement"] = field(default_factory=list)


@dataclass
class Loop:
    index: str
    start: str
    limit: str
    step: str
    body: list["Statement"]


@dataclass
class Call:
    """Of one of the helpers that each program has, or `print`, or `cycle`."""

    name: str
    arguments: list[str]


@dataclass
class Fill:
    """Sets `array[start..end]`, as a section in Fortran."""

    array: str
    start: str
    end: str
    value: str


Statement = Assign | If | Loop | Call | Fill


@dataclass
class Routine:
    body: list[Statement]
    written_arrays: set[str]
    # `view` points this far into `a`.
    view_offset: int
    # Whether the caller passes arrays that overlap, as C allows without `restrict`.
    overlaps: bool


class Generator:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.written: set[str] = set()
        # Few features to a routine, or hardly any pair would be safe.
        kinds = [self.temporary, self.reduction, self.counter, self.nest, self.branch, self.call, self.work_array]
        kinds += [self.last_value, self.section]
        self.kinds = [self.store] * 2 + random.sample(kinds, random.randint(0, 3))
        self.arrays = random.sample(["a", "b", "c", "a", "b", "view", "r.x", "r.y", "g"], random.randint(2, 4))
        self.wildness = random.choice([0.1, 0.3, 0.7])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def subscript(self, i: str) -> str:
        if not self.chance(self.wildness):
            return i
        shift = self.random.randint(1, 3)
        near = [f"{i}+{shift}", f"{i}-{shift}"] * 4
        far = [f"2*{i}", f"2*{i}+1", f"n+1-{i}", f"{i}+k", f"{i}+n", "1", "n", "k", f"ix[{i}]", f"{i}/2", f"-{i}"]
        odd = [f"max({i},2)", f"mod({i},3)", f"{i}*k", f"3*{i}-{shift}", f"abs({i}-2)", f"next({i})"]
        return self.pick(*near, *far, *odd)

    def element(self, subscript: str, is_written: bool = False) -> str:
        array, _, component = self.pick(*self.arrays).partition(".")
        if is_written:
            self.written.add(array)
        return f"{array}[{subscript}]" + (f".{component}" if component else "")

    def value(self, i: str, *extra: str) -> str:
        def term() -> str:
            if self.chance(0.06):
                return self.pick("s", "t", f"1.0*{i}", f"ahead({i})", "tmp", "1.0*m", "1.0*i", "1.0*p")
            return self.element(self.subscript(i))

        return " + ".join([f"0.{self.random.randint(11, 99)}*{term()}", *extra, *[term()] * self.chance(0.4)])

    def store(self, i: str) -> list[Statement]:
        value = self.pick("0.0", "1.5") if self.chance(0.1) else self.value(i)
        return [Assign(self.element(self.subscript(i), True), value)]

    def temporary(self, i: str) -> list[Statement]:
        name = self.pick("tmp", "tmp", "s")
        setting: Statement = Assign(name, self.value(i))
        if self.chance(0.3):
            setting = If(self.condition(i), [setting], [Assign(name, "0.25")] * self.chance(0.7))
        return [setting, Assign(self.element(i, True), self.value(i, name))]

    def reduction(self, i: str) -> list[Statement]:
        options: list[Statement] = [
            Assign("s", f"s + {self.value(i)}"),
            Assign("t", f"t + {self.value(i)}"),
            Assign("m", f"max(m,ix[{self.subscript(i)}])"),
            If(f"ix[{i}] > m", [Assign("m", f"ix[{i}]")]),
            If(self.condition(i), [Assign("m", self.pick("m + 1", "m + 2", "m - 1"))]),
        ]
        return [self.random.choice(options)]

    def counter(self, i: str) -> list[Statement]:
        name = self.pick("p", "q")
        step: Statement = Assign(name, f"{name} + {self.pick('1', '1', '2', 'k')}")
        use = Assign(self.element(name, True), self.value(i))
        step = If(self.condition(i), [step]) if self.chance(0.15) else step
        return [step, use] if self.chance(0.5) else [use, step]

    def last_value(self, i: str) -> list[Statement]:
        setting = Assign(*self.random.choice([("m", i), ("t", self.value(i)), ("tmp", self.value(i)), ("m", "7")]))
        return [If(self.condition(i), [setting]) if self.chance(0.5) else setting]

    def condition(self, i: str) -> str:
        on_data = [f"{self.element(i)} > 0.5"] * 3
        return self.pick(*on_data, f"mod({i},2) == 0", f"mod({i},2) == 1", f"{i} > 2", f"{i} == 1", "k > 0", "k <= 0")

    def branch(self, i: str) -> list[Statement]:
        if self.chance(0.25):
            return [If(self.condition(i), [Call("cycle", [])])]
        return [If(self.condition(i), self.store(i), self.store(i) if self.chance(0.4) else [])]

    def nest(self, i: str) -> list[Statement]:
        inner = self.pick(*sorted({"i", "j", "l"} - {i}))
        start, limit = self.random.choice([("1", "n"), ("1", "n"), (i, "n"), ("1", i), ("1", "3")])

        def cell(is_written: bool) -> str:
            if self.chance(0.2):
                return self.element(f"{i}*3+{inner}" if limit == "3" else f"{i}+{inner}", is_written)
            array = self.pick("u", "v")
            self.written |= {array} if is_written else set()
            rows = [self.subscript(inner) if self.chance(0.3) else inner, self.subscript(i)]
            return f"{array}[{';'.join(reversed(rows) if self.chance(0.15) else rows)}]"

        return [Loop(inner, start, limit, "1", [Assign(cell(True), f"0.5*{cell(False)} + {cell(False)}")])]

    def work_array(self, i: str) -> list[Statement]:
        filled, used = self.pick("3", "3", "2"), self.pick("3", "2")
        fill: Statement = Loop("l", "1", filled, "1", [Assign("w[l]", self.value(i, "1.0*l"))])
        fill = Fill("w", "1", filled, self.value(i)) if self.chance(0.4) else fill
        return [fill, Assign(self.element(i, True), f"w[1] - w[{used}]")]

    def section(self, i: str) -> list[Statement]:
        array = self.pick("a", "b")
        self.written.add(array)
        start, end = self.random.choice([(f"2*{i}", f"2*{i}+1"), (i, f"{i}+1"), (f"{i}-1", i), ("1", "2")])
        return [Fill(array, start, end, f"0.5*{i}")]

    def call(self, i: str) -> list[Statement]:
        array = self.pick("a", "b")
        options = [
            Call("scale", [self.element(self.subscript(i), True)]),
            Call("put", [array, self.subscript(i), "t"]),
            Call("tally", [i]),
            Call("print", [self.element(i)]),
        ]
        chosen = self.random.choice(options)
        self.written |= {array} if chosen.name == "put" else set()
        return [chosen]

    def body(self, i: str) -> list[Statement]:
        return [part for _ in range(self.random.randint(1, 3)) for part in self.random.choice(self.kinds)(i)]

    def routine(self) -> Routine:
        ranges = [("1", "n", "1")] * 6 + [("2", "n-1", "1"), ("n", "1", "-1"), ("1", "n", "2"), ("n", "2", "-2")]
        start, limit, step = self.random.choice([*ranges, ("1", "6", "1"), ("k", "n", "1"), ("1", "n", "stride")])
        first, second = self.pick("i", "i", "j", "counter"), self.pick("i", "i", "j", "counter")
        between: list[Statement] = [
            Assign(self.pick("t", "tmp", "s"), self.pick("0.75", "s", self.element("1"))),
            Assign(self.pick("p", "q", "m"), self.pick("0", "1", first)),
            Assign(self.element(self.pick("0", "1", "n", "n+1"), True), "0.125"),
        ]
        respelled = self.pick(limit, limit, f"{limit}-1+1", "last" if limit == "n" else limit, f"{limit}-k")
        after = [Assign("m", f"m + {name}") for name in ("i", "j", "counter", "p") if self.chance(0.12)]
        body: list[Statement] = [
            Loop(first, start, limit, step, self.body(first)),
            *(statement for statement in between if self.chance(0.12)),
            Loop(second, start, respelled, step, self.body(second)),
            *after,
            *[Assign("t", "t + tmp + w[2]")] * self.chance(0.2),
        ]
        if self.chance(0.15):
            body = [Assign("p", "0"), Assign("q", "0"), *body]
            body = [Loop("round", "1", "2", "1", body)]
        return Routine(body, self.written, self.random.randint(-1, 2), self.chance(0.15))
