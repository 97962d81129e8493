"""Prints a Fortran program of generated cases, each of which prints one line.

usage: fortran.py FIRST_SEED COUNT

A case crosses a way to declare a variable with two ways to use it on a device. Built without OpenMP,
the program prints the right answers. Given a seed as its argument, it runs that case alone.
"""

import sys
from random import Random

from fortran_uses import Lines, Uses
from fortran_variables import random_variable

COMMON = """module common_parts
  type padded
    real(8) :: x
    integer(1) :: tag
  end type
  integer :: one = 1
end module"""


def declarations_first(lines: Lines) -> Lines:
    return sorted(lines, key=lambda line: "::" not in line)


def case(seed: int) -> Lines:
    random = Random(seed)
    v = random_variable(random, seed)
    statements, names = [*v.setup, *Uses(v, random).fill()], []
    for _ in range(2):
        use = Uses(v, random).choose()
        names.append(use.__name__)
        statements += [*use(), *Uses(v, random).total()]
    inner = [f"subroutine inner(total{', ' * bool(v.dummy)}{v.dummy})", "integer(8) :: total",
             "integer :: i, j, k, round", *v.inner, *statements, "end subroutine"]
    outer = [f"subroutine case{seed}()", "integer(8) :: total", *declarations_first(v.outer),
             "total = 0", f"call inner(total{', ' * bool(v.actual)}{v.actual})",
             f"print '(i0, 2(1x, i0), a)', {seed}, total, {v.around or 0}, &",
             f"  ' {v.element.name} rank {v.rank}, {v.form}: {', '.join(names)}'"]
    outer += ["contains", *inner, "end subroutine"] if v.is_internal else ["end subroutine", *inner]
    bump = [] if not v.element.is_numeric else [
        "subroutine bump(a)", "!$omp declare target", f"{v.element.name} :: a{v.dims(':')}",
        f"a = a + {v.element.made.format(2)}", "end subroutine"]
    return [f"module of_case{seed}", "use common_parts", "implicit none", *v.module, "contains",
            *outer, *bump, "end module"]


def main() -> None:
    seeds = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2]))
    lines = [COMMON, *(line for seed in seeds for line in case(seed))]
    lines += [f"use of_case{seed}, only: case{seed}" for seed in seeds]
    lines += ["character(12) :: only", "call get_command_argument(1, only)"]
    lines += [f"if (only == '' .or. only == '{seed}') call case{seed}()" for seed in seeds]
    print("\n".join([*lines, "end"]))


if __name__ == "__main__":
    main()
