"""Random C++ variables: a type, a place where it lives, and the way that code names it."""

from dataclasses import dataclass, field
from random import Random


@dataclass(frozen=True)
class Type:
    name: str  # types.h defines those that are not built in
    cells: tuple[str, ...] = ("",)  # the suffixes that name its numbers
    is_array: bool = False

    @property
    def is_scalar(self) -> bool:
        return self.cells == ("",)


SCALARS = [
    Type(name) for name in ("signed char", "uint16_t", "int", "long", "u64", "float", "double")
]
AGGREGATES = [
    Type("Padded", (".tag", ".weight", ".count")),
    Type("Nested", (".first", ".inner.weight", ".inner.tag", ".rest[2]")),
    Type("Bits", (".low", ".middle", ".high")),
    Type("Either", (".small",)),
    Type("Pair<short>", (".left", ".right")),
    Type("Derived", (".count", ".extra")),
    Type("Row", ("[0]", "[4]"), is_array=True),
    Type("Table", ("[0][1]", "[2][0]"), is_array=True),
]

HOMES = ["local", "local", "global", "static", "reference", "member", "binding", "device"]


@dataclass
class Scope:
    """The code around a region, from the outside in."""

    namespace: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    home: str

    def cells(self, subscript: str = "") -> list[str]:
        return [f"{self.name}{subscript}{cell}" for cell in self.type.cells]


def declare(scope: Scope, name: str, type_: str, home: str, value: str = "{}") -> None:
    """A variable that is `device` has a copy there, which its users must update."""
    plain = f"{type_} {name} = {value};"
    if home == "global":
        scope.namespace.append(plain)
    elif home == "device":
        scope.namespace += [f"static {plain}", f"#pragma omp declare target({name})"]
    elif home == "member":
        scope.members.append(plain)
    elif home == "reference":
        scope.before += [f"{type_} {name}_own = {value};", f"auto& {name} = {name}_own;"]
    elif home == "binding":
        scope.before += [f"Box<{type_}> {name}_box = {{{value}}};", f"auto& [{name}] = {name}_box;"]
    else:
        scope.before.append(f"static {plain}" if home == "static" else plain)


def random_type(random: Random) -> Type:
    return random.choice(SCALARS if random.random() < 0.5 else AGGREGATES)
