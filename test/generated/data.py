"""Random regions that cross kinds of C++ data with directives and clauses.

Each variable has a role, which fixes what the loop does with it and which clauses it may get, so
that the result is that of the same code without its pragmas.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from nests import block, pragma
from variables import HOMES, SCALARS, Scope, Type, Variable, declare, random_type

# The directives of a region, from the outside in. The last one has the loop.
SHAPES = [
    ["target teams distribute parallel for"],
    ["target teams distribute parallel for simd"],
    ["target teams distribute"],
    ["target teams loop"],
    ["target parallel for"],
    ["target simd"],
    ["target", "teams distribute parallel for"],
    ["target", "teams distribute"],
    ["target", "teams", "distribute parallel for"],
    ["target teams", "distribute"],
    ["target", "parallel for"],
    ["target", "parallel", "for"],
    ["target parallel", "for simd"],
    ["target", "parallel", "single", "taskloop"],
    ["target", "taskloop"],
]
MOST_POINTS = 64


@dataclass
class Clauses:
    target: list[str] = field(default_factory=list)
    teams: list[str] = field(default_factory=list)  # where that is a directive of its own
    loop: list[str] = field(default_factory=list)


class DataRegion:
    """One seed's code, as the lines of a namespace with a function `run`."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.scope = Scope()
        self.clauses = Clauses()
        self.shape = self.random.choice(SHAPES)
        self.is_combined = len(self.shape) == 1
        self.names = 0
        self.reduces_member_section = False
        self.may_be_generic = True  # docs/compiling.md lists what Clang cannot parse in lambdas
        self.reads: list[str] = []  # the statements that work out an iteration's `value`
        self.writes: list[str] = []
        self.headers = self.loops()
        if self.has("taskloop"):
            self.clauses.loop.append("default(shared)")
        roles: list[Callable[[], None]] = [self.input] * 3 + [self.output, self.scratch]
        roles += [self.last, self.total, self.histogram, self.counter]
        roles += [self.closure, self.parts, self.stepped]
        self.output()
        for _ in range(self.random.randint(2, 5)):
            self.random.choice(roles)()
        self.lines = self.wrapped(self.region())

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def has(self, word: str) -> bool:
        """Whether the directive with the loop has this word."""
        return word in self.shape[-1].split()

    def variable(self, type_: Type, homes: list[str], length: int = 0) -> Variable:
        self.names += 1
        variable = Variable(f"x{self.names}", type_, self.random.choice(homes))
        spelled = f"ArrayOf<{type_.name}, {length}>" if length else type_.name
        declare(self.scope, variable.name, spelled, variable.home, "{3}" if self.chance(0.3) else "{}")
        if variable.home == "device":
            self.scope.after.insert(0, pragma(f"target update from({variable.name})"))
        return variable

    def fill(self, variable: Variable, subscript: str = "") -> None:
        for cell in variable.cells(subscript):
            self.scope.before.append(f"{cell} = unknown({self.random.randint(1, 60)});")
        if variable.home == "device":
            self.scope.before.append(pragma(f"target update to({variable.name})"))

    def record(self, cells: list[str], header: str = "") -> None:
        lines = [f"seen[0] = mix(seen[0], (long){cell});" for cell in cells]
        self.scope.after += block(lines, header) if header else lines

    def map(self, variable: Variable, *kinds: str) -> None:
        """An empty kind leaves it to the implicit rules."""
        if (kind := self.random.choice(kinds)) and variable.home != "device":
            self.clauses.target.append(f"{kind}{variable.name})")

    def loops(self) -> list[str]:
        """They number their iterations in `point`."""
        self.scope.before.append(f"int n = unknown({self.random.choice([1, 3, 8])});")
        if self.chance(0.6):
            self.reads.append("int point = i;")
            return ["for (int i = 0; i < n * n; i++)"]
        self.clauses.loop.append("collapse(2)")
        self.reads.append("int point = 8 * i + k;")
        slanted = ["k = i; k < n; k++", "k = 0; k <= i; k++", "k = 0; k < n - i; k += 2"]
        inner = "k = n - 1; k >= 0; k--"
        if self.chance(0.5) and not self.has("taskloop"):
            inner = self.random.choice(slanted)
        return ["for (int i = 0; i < n; i++)", f"for (int {inner})"]

    # Roles

    def input(self) -> None:
        variable = self.variable(random_type(self.random), HOMES)
        self.fill(variable)
        copies = [] if variable.home == "member" else ["firstprivate("]
        self.map(variable, "", "", "map(to: ", "map(", "map(always, to: ", *copies)
        self.reads += [f"value = mix(value, (long){cell});" for cell in variable.cells()]

    def closure(self) -> None:
        """A lambda that the host makes and the loop calls."""
        variable = self.variable(random_type(self.random), ["local", "reference"])
        self.fill(variable)
        name, capture = f"{variable.name}_reader", self.random.choice("=&")
        self.scope.before.append(f"auto {name} = [{capture}] {{ return {variable.cells()[0]}; }};")
        self.reads.append(f"value = mix(value, (long){name}());")

    def parts(self) -> None:
        """A struct of which only some members are mapped."""
        variable = self.variable(Type("Nested", (".inner.weight", ".rest[1]")), HOMES[:-1])
        self.fill(variable)
        items = self.random.choice([".inner.weight .rest[1:2]", ".rest .inner", ".inner .rest[1]"])
        self.clauses.target += [f"map(to: {variable.name}{item})" for item in items.split()]
        self.reads += [f"value = mix(value, (long){cell});" for cell in variable.cells()]

    def stepped(self) -> None:
        is_plain = len(self.headers) == 1 and not self.has("distribute")
        if not is_plain or not (self.has("for") or self.has("simd")):
            return
        variable = self.variable(Type("long"), HOMES[:-1])
        self.fill(variable)
        step = self.random.choice(["1", "3", "n"])
        if not self.is_combined:
            self.map(variable, "map(")
        self.clauses.loop.append(f"linear({variable.name}: {step})")
        self.reads += [f"value = mix(value, {variable.name});", f"{variable.name} += {step};"]
        self.record(variable.cells())

    def output(self) -> None:
        type_ = random_type(self.random)
        if self.chance(0.5):
            variable = self.variable(type_, HOMES, MOST_POINTS)
            self.fill(variable, "[1]")
            self.map(variable, "", "map(", "map(always, tofrom: ")
        else:
            variable = self.pointer(type_)
        self.writes += [f"{cell} = value % 61;" for cell in variable.cells("[point]")]
        self.record(variable.cells("[at]"), f"for (int at = 0; at < {MOST_POINTS}; at++)")

    def pointer(self, type_: Type) -> Variable:
        self.names += 1
        variable = Variable(f"x{self.names}", type_, self.random.choice(HOMES[:-1]))
        declare(self.scope, variable.name, f"{type_.name}*", variable.home, "nullptr")
        self.scope.before.append(f"{variable.name} = new {type_.name}[{MOST_POINTS}]();")
        section = f"{variable.name}[0:{self.random.choice([str(MOST_POINTS), '8 * n'])}]"
        if self.chance(0.7) or variable.home == "member":
            self.clauses.target.append(f"map({section})")
        else:
            self.scope.before.append(pragma(f"target enter data map(to: {section})"))
            self.scope.after.insert(0, pragma(f"target exit data map(from: {section})"))
        return variable

    def scratch(self) -> None:
        variable = self.variable(random_type(self.random), HOMES[:-1])
        may_copy = not self.has("loop") and self.shape[-1] != "target simd"
        is_copied = may_copy and self.chance(0.4) and variable.home != "member"
        self.clauses.loop.append(f"{'first' if is_copied else ''}private({variable.name})")
        self.writes += [f"{cell} = value % 59;" for cell in variable.cells()]
        self.writes += [f"value = mix(value, (long){cell});" for cell in variable.cells()]
        self.writes.append("out[point] += value;")

    def last(self) -> None:
        if self.has("loop"):
            return
        variable = self.variable(random_type(self.random), HOMES[:-1])
        self.may_be_generic &= variable.home != "member"
        if not self.is_combined:
            self.map(variable, "map(")
        self.clauses.loop.append(f"lastprivate({variable.name})")
        self.writes += [f"{cell} = value % 57;" for cell in variable.cells()]
        self.record(variable.cells())

    def reduce(self, variable: Variable, item: str, cell: str) -> None:
        operator = self.random.choice(["+", "max"])
        clause = f"reduction({operator}: {item})"
        self.clauses.teams.append(clause)
        if self.shape[-1] != "distribute":
            self.clauses.loop.append(clause)
        if not self.is_combined:
            self.map(variable, "map(")
        update = f"{cell} += value % 2;"
        if operator == "max":
            update = f"if ({cell} < (int)(value % 99)) {cell} = value % 99;"
        self.writes.append(update)

    def total(self) -> None:
        variable = self.variable(self.random.choice(SCALARS), HOMES[:-1])
        self.fill(variable)
        self.reduce(variable, variable.name, variable.name)
        self.record(variable.cells())

    def histogram(self) -> None:
        variable = self.variable(self.random.choice(SCALARS), HOMES[:-1], 9)
        self.fill(variable, "[0]")
        length = self.random.choice(["", "[0:9]", "[0:n + 1]"])
        if variable.home == "member" and self.shape[-1] == "distribute parallel for":
            length = ""  # docs/compiling.md lists the section among Clang's limits
        self.reduces_member_section |= variable.home == "member" and length != ""
        self.reduce(variable, variable.name + length, f"{variable.name}[value % (n + 1)]")
        self.record(variable.cells("[at]"), "for (int at = 0; at < 9; at++)")

    def counter(self) -> None:
        if self.has("loop"):
            return
        variable = self.variable(self.random.choice(SCALARS), HOMES)
        self.fill(variable)
        self.map(variable, "map(")
        self.writes += [pragma("atomic"), f"{variable.name} += (int)(value % 2);"]
        self.record(variable.cells())

    # Putting it together

    def region(self) -> list[str]:
        reads = ["u64 value = 1;", *self.reads, "value = mix(value, point);"]
        body = [*reads, *self.writes]
        may_fork = not (self.has("simd") or self.has("loop") or self.clauses.teams)
        if self.chance(0.3) and may_fork:
            body = [*reads, *self.in_task(self.writes)]
        elif self.chance(0.15) and not self.reduces_member_section:
            self.may_be_generic = False
            body = [*reads, *block(self.writes, "[&]"), "();"]
        waits = self.chance(0.15)
        pragmas = []
        for position, directive in enumerate(self.shape):
            clauses = self.clauses.target + ["nowait"] * waits if position == 0 else []
            if position == len(self.shape) - 1:
                clauses = clauses + self.clauses.loop
            elif directive.endswith("teams"):
                clauses = clauses + self.clauses.teams
            pragmas.append(pragma(directive, *clauses))
        loops = [*self.headers[:-1], *block(body, self.headers[-1])]
        return [*pragmas, *loops, *[pragma("taskwait")] * waits]

    def in_task(self, lines: list[str]) -> list[str]:
        if self.shape[-1].endswith("distribute"):
            return [pragma("parallel num_threads(2)"), pragma("single"), *block(lines)]
        return [pragma("task default(shared)"), *block(lines), pragma("taskwait")]

    def wrapped(self, region: list[str]) -> list[str]:
        body = [*self.scope.before, *region, *self.scope.after]
        if self.chance(0.2):
            parameter = "auto" if self.chance(0.5) and self.may_be_generic else "int"
            body = [*block(body, f"[&]({parameter})"), "(0);"]
        members = [*self.scope.members, *block(body, "void run(u64* out, u64* seen)")]
        is_template = self.chance(0.3)
        return [
            *self.scope.namespace,
            *block(members, f"{'template <typename> ' if is_template else ''}struct Case"),
            ";",
            f"void run(u64* out, u64* seen) {{ Case{'<int>' * is_template}().run(out, seen); }}",
        ]
