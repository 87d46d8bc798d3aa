"""Spells routines in Fortran, in fixed or free form and in several styles."""

import re
from collections.abc import Iterator
from random import Random

from .generate import REACH, Assign, Call, Fill, If, Loop, Routine, Statement

ARGUMENTS = "n,k,m,s,t,a,b,c,u,v,ix,r"

HELPERS = f"""module shared
implicit none
integer, parameter :: z = {REACH}
type pair
real(8) :: x, y
end type
real(8) :: g(-z:z), total
contains
subroutine scale(x)
real(8) :: x
x = 0.5*x + 0.125
end subroutine
subroutine put(x,at,value)
real(8) :: x(-z:z), value
integer :: at
x(at) = value + x(at-1)
end subroutine
subroutine tally(at)
integer :: at
total = 0.5*total + g(at)
end subroutine
integer function next(at)
integer :: at
next = at + 1
end function
end module"""

DECLARATIONS = """use shared
implicit none
integer :: n, k, m, ix(-z:z)
real(8), target :: a(-z-2:z+2)
real(8) :: s, t, b(-z:z), c(-z:z), u(-z:z,-z:z), v(-z:z,-z:z)
type(pair) :: r(-z:z)"""

LOCALS = """integer :: i, j, l, counter, round, p, q, last, stride
real(8) :: tmp, w(3), ahead
real(8), pointer :: view(:)
ahead(l) = b(l+1)
i = 0; j = 0; counter = 0; p = 0; q = 0; last = n
tmp = 0.5; w = 0.25; stride = abs(k) + 1"""

DRIVER = f"""subroutine try(number, routine)
{DECLARATIONS}
integer :: number, trial, at
integer(8) :: hash
external routine
print '(a,i0)', 'routine ', number
do trial = 0, 9
n = mod(trial*5, 9); k = mod(trial, 5) - 2; m = 1; s = 0.3d0; t = 0.7d0
total = 0; u = 0.375d0; v = 0.625d0; a = 0.5d0
do at = -z, z
a(at) = mod(abs(at*37 + trial), 101)/101d0
b(at) = mod(abs(at*53 + 7*trial), 103)/103d0
c(at) = a(at)*b(at); g(at) = 1 - a(at); r(at) = pair(b(at), c(at))
ix(at) = mod(abs(at*7 + trial), 5)
if (abs(at) < 13) u(at,:) = a(at) + [(m*0.01d0, m = -z, z)]
if (abs(at) < 13) v(:,at) = b(at) + [(m*0.03d0, m = -z, z)]
end do
call routine({ARGUMENTS})
hash = m
call mix(a, size(a)); call mix(b, size(b)); call mix(c, size(c))
call mix(u, size(u)); call mix(v, size(v)); call mix(g, size(g))
call mix(r%x, size(r)); call mix(r%y, size(r))
call mix([s, t, total], 3)
print *, hash
end do
contains
subroutine mix(x, count)
integer :: count, cell
real(8) :: x(count)
do cell = 1, count
hash = ieor(ishftc(hash, 7), transfer(x(cell), hash))
end do
end subroutine
end subroutine"""


def expression(text: str) -> str:
    text = re.sub(r"\]\.", "]%", text)
    return text.replace("[", "(").replace("]", ")").replace(";", ",")


class Speller:
    def __init__(self, random: Random, is_fixed: bool) -> None:
        self.random, self.is_fixed, self.labels = random, is_fixed, 0

    def statements(self, body: list[Statement]) -> Iterator[tuple[str, str]]:
        """Each with its label."""
        for statement in body:
            match statement:
                case Assign(target, value):
                    yield "", expression(f"{target} = {value}")
                case Fill(array, start, end, value):
                    yield "", expression(f"{array}[{start}:{end}] = {value}")
                case Call("cycle", _):
                    yield "", "cycle"
                case Call("print", arguments):
                    yield "", expression(f"print *, {arguments[0]}")
                case Call("put", [array, at, value]):
                    yield "", expression(f"call put({array}[-z:z],{at},{value})")
                case Call(name, arguments):
                    yield "", expression(f"call {name}({','.join(arguments)})")
                case If(condition, then, otherwise):
                    yield "", expression(f"if ({condition}) then")
                    yield from self.statements(then)
                    yield from [("", "else"), *self.statements(otherwise)] if otherwise else []
                    yield "", "end if"
                case Loop():
                    yield from self.loop(statement)

    def loop(self, loop: Loop) -> Iterator[tuple[str, str]]:
        self.labels += 10
        label, style = str(self.labels), self.random.choice(["plain", "plain", "named", "continue", "action"])
        control = f"{loop.index} = {loop.start}, {loop.limit}" + (f", {loop.step}" if loop.step != "1" else "")
        if style == "action" and isinstance(loop.body[-1], Assign):
            yield "", f"do {label} {control}"
            yield from self.statements(loop.body[:-1])
            yield label, next(self.statements(loop.body[-1:]))[1]
            return
        name = f"loop{label}" if style == "named" else ""
        yield "", f"do {label} {control}" if style == "continue" else f"{name}: do {control}".removeprefix(": ")
        yield from self.statements(loop.body)
        yield (label, "continue") if style == "continue" else ("", f"end do {name}")

    def lines(self, statements: list[tuple[str, str]], varies: bool = True) -> str:
        out: list[str] = []
        for label, code in statements:
            remark = " ! remark" if varies and self.random.random() < 0.1 else ""
            if not self.is_fixed:
                joins = varies and not label and out and "!" not in out[-1] and self.random.random() < 0.04
                out.append(f"{out.pop()}; {code}" if joins and len(out[-1]) < 60 else f"  {label} {code}{remark}")
                continue
            # Far to the right, a longer index has to go on a new line.
            code = " " * (self.random.choice([0, 3, 30, max(0, 66 - len(code))]) if varies else 0) + code
            pieces = [code[at : at + 66] for at in range(0, len(code), 66)]
            if not pieces[0].strip():
                pieces = [code.strip()[at : at + 66] for at in range(0, len(code.strip()), 66)]
            for number, piece in enumerate(pieces):
                line = (f"{label:>5} " if number == 0 else "     &") + piece
                out.append(f"{line:72}SEQ00010" if varies and self.random.random() < 0.1 else line)
            out.extend(["C     remark"] if remark else [])
        return "\n".join(out) + "\n"

    def plain(self, text: str) -> str:
        return self.lines([("", line) for line in text.splitlines()], varies=False)

    def routine(self, name: str, routine: Routine) -> str:
        self.labels = 0
        view = f"view(-z:) => a(-z+{routine.view_offset}:)" if routine.overlaps else "view => a"
        head = self.plain(f"subroutine {name}({ARGUMENTS})\n{DECLARATIONS}\n{LOCALS}\n{view}")
        return head + self.lines(list(self.statements(routine.body))) + self.plain("end subroutine")

    def prelude(self) -> str:
        return self.plain(HELPERS)

    def driver(self, routines: dict[int, Routine]) -> str:
        calls = [f"external r{number}" for number in routines] + [f"call try({n}, r{n})" for n in routines]
        return self.plain("\n".join([DRIVER, "program main", *calls, "end program"]))
