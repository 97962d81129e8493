"""Random ways to declare a Fortran variable, and to reach it from the routine that uses it."""

from dataclasses import dataclass, field
from random import Random


@dataclass(frozen=True)
class Element:
    """Each format takes a value of the type, or for `made` an integer."""

    name: str
    made: str
    changed: str
    number: str
    is_numeric: bool = True


def numeric(kind: str, size: int, convert: str) -> Element:
    made = f"{convert}({{0}}, kind={size})"
    return Element(f"{kind}({size})", made, "{0} + " + made.format(3), "int({0})")


ELEMENTS = [
    *(numeric("integer", size, "int") for size in (1, 2, 4, 8)),
    *(numeric("real", size, "real") for size in (4, 8, 8)),
    *(numeric("complex", size, "cmplx") for size in (4, 8)),
    Element("logical", "(mod({0}, 3) == 0)", ".not. {0}", "merge(1, 0, {0})", False),
    Element(
        "character(2)", "'x' // achar(40 + {0})", "achar(ichar({0}(2:2)) + 1) // 'y'",
        "(ichar({0}(1:1)) + 2 * ichar({0}(2:2)))", False,
    ),
    Element("type(padded)", "padded(real({0}, 8), 1_1)", "padded({0}%x + 1, 2_1)",
            "(int({0}%x) + {0}%tag)", False),
]


@dataclass
class Variable:
    """The routine `outer` owns the data and calls `inner`, which has the directives."""

    element: Element
    bounds: list[tuple[int, int]]
    name: str = "v"  # in `inner`
    holder: str = ""  # the variable that it is a component of
    item: str = ""  # as a list item, if its name will not do
    form: str = ""
    module: list[str] = field(default_factory=list)
    outer: list[str] = field(default_factory=list)  # declarations, then statements
    inner: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)  # in `inner`
    actual: str = ""
    dummy: str = ""
    around: str = ""  # an expression of `outer`'s that must change as in the serial run
    has_gaps: bool = False
    is_pointer: bool = False
    is_internal: bool = False  # `inner` is contained in `outer`

    @property
    def rank(self) -> int:
        return len(self.bounds)

    def dims(self, form: str, last: str = "") -> str:
        parts = [form.format(low=low, high=high, span=2 * (high - low) + 3)
                 for low, high in self.bounds]
        if parts and last:
            parts[-1] = last.format(low=self.bounds[-1][0])
        return f"({', '.join(parts)})" if parts else ""

    def fixed(self, name: str, attributes: str = "") -> str:
        return f"{self.element.name}{attributes} :: {name}{self.dims('{low}:{high}')}"

    def deferred(self, name: str, attribute: str) -> str:
        return f"{self.element.name}, {attribute} :: {name}{self.dims(':')}"

    def allocation(self, name: str) -> str:
        return f"allocate({name}{self.dims('{low}:{high}')})"


def with_gaps(v: Variable, random: Random) -> str:
    """Declares a larger array in `outer`, and returns a section of it with the right shape."""
    v.outer += [f"{v.element.name}, target :: wide{v.dims('{span}')}",
                f"wide = {v.element.made.format(7)}"]
    v.has_gaps = True
    if v.element.is_numeric and v.rank:
        v.around = "sum(int(wide))"
    parts = [random.choice([f"2:{2 * n}:2", f"{2 * n}:2:-2", f"2:{n + 1}"])
             for n in (high - low + 1 for low, high in v.bounds)]
    return f"wide({', '.join(parts)})" if parts else "wide"


def own(v: Variable, random: Random, seed: int) -> None:
    v.form = random.choice(["local", "saved", "automatic", "allocatable", "pointer", "module",
                            "module allocatable", "declared allocatable", "common", "host"])
    if v.form in ("local", "saved", "common"):
        v.inner = [v.fixed("v", ", save" if v.form == "saved" else "")]
        if v.form == "common" and "padded" not in v.element.name:
            v.inner += ["real(8) :: first", f"common /block{seed}/ first, v"]
    elif v.form == "automatic":
        v.inner = [f"{v.element.name} :: v{v.dims('{low}:{high} * one')}"]
    elif v.form in ("allocatable", "pointer"):
        v.inner, v.setup = [v.deferred("v", v.form)], [v.allocation("v")]
        v.is_pointer = v.form == "pointer"
    elif v.form == "module":
        v.module = [v.fixed("v")]
    elif v.form == "host":
        v.outer, v.is_internal = [v.fixed("v")], True
    else:
        v.module, v.setup = [v.deferred("v", "allocatable")], [v.allocation("v")]
        v.module += ["!$omp declare target(v)"] * (v.form == "declared allocatable")


def argument(v: Variable, random: Random, _seed: int) -> None:
    v.form = random.choice(["explicit", "assumed size", "assumed shape", "strided", "strided",
                            "contiguous", "allocatable dummy", "pointer dummy"])
    optional = random.choice(["", "", ", optional"])
    v.actual, v.dummy, v.outer = "w", "v", [v.fixed("w")]
    name = v.element.name
    if "character" in name and not optional:  # Flang has no associate name for an optional one
        name = random.choice([name, "character(*)"])
    if v.form == "explicit" or (v.form == "assumed size" and not v.rank):
        v.inner = [f"{name}{optional} :: v{v.dims('{low}:{high}')}"]
    elif v.form == "assumed size":
        v.inner = [f"{name} :: v{v.dims('{low}:{high}', '{low}:*')}"]
        v.item = "v" + v.dims("{low}:{high}")
    elif v.form == "allocatable dummy":
        v.outer = [v.deferred("w", "allocatable"), v.allocation("w")]
        v.inner = [v.deferred("v", "allocatable" + optional)]
    elif v.form == "pointer dummy":
        v.outer = [v.deferred("w", "pointer")]
        target = with_gaps(v, random)
        v.outer.append(f"w{v.dims('{low}:')} => {target}")
        v.inner, v.is_pointer = [v.deferred("v", "pointer" + optional)], True
    else:
        if v.form == "strided":
            v.actual = with_gaps(v, random)
        contiguous = ", contiguous" * (v.form == "contiguous" and v.rank > 0)
        v.inner = [f"{name}{optional}{contiguous} :: v{v.dims('{low}:')}"]


def component(v: Variable, random: Random, _seed: int) -> None:
    kind = random.choice(["fixed", "allocatable", "allocatable", "pointer"])
    field_ = v.fixed("c") if kind == "fixed" else v.deferred("c", kind)
    v.module = ["type leaf", "real, allocatable :: unused(:), never(:)", field_,
                "integer(1) :: tail", "end type",
                "type branch", "integer :: head", "type(leaf) :: one, few(2)",
                "type(leaf), allocatable :: lone, many(:)", "end type"]
    path = random.choice(["", "", "%one", "%few(2)", "%lone", "%many(2)"])
    of = "branch" if path else "leaf"
    holder = random.choice(["local", "allocatable", "array", "allocatable array", "dummy", "class",
                            "module", "pointer"])
    v.form, v.holder, v.is_pointer = f"{kind} in {holder}{path}", "h", kind == "pointer"
    if holder in ("dummy", "class"):
        v.outer, v.actual, v.dummy = [f"type({of}) :: w"], "w", "h"
        v.inner = [f"{'class' if holder == 'class' else 'type'}({of}) :: h"]
    elif holder == "module":
        v.module.append(f"type({of}) :: h")
    elif holder in ("local", "array"):
        v.inner = [f"type({of}) :: h{'(3)' * (holder == 'array')}"]
    else:
        is_array = "array" in holder
        v.inner = [f"type({of}), {holder.split()[0]} :: h{'(:)' * is_array}"]
        v.setup = [f"allocate(h{'(3)' * is_array})"]
    start = "h(2)" if "array" in holder else "h"
    if path in ("%lone", "%many(2)"):
        v.setup.append(f"allocate({start}{path.replace('2', '3')})")
    v.name = f"{start}{path}%c"
    v.setup.append(f"allocate({start}{path}%unused(2))")
    if kind != "fixed":
        v.setup.append(v.allocation(v.name))


def random_variable(random: Random, seed: int) -> Variable:
    rank = random.choice([0, 1, 1, 1, 2, 2, 3])
    lows = [random.choice([1, 1, 0, -2]) for _ in range(rank)]
    bounds = [(low, low + random.choice([1, 2, 3, 4, 4]) - 1) for low in lows]
    if bounds and random.random() < 0.05:
        bounds[-1] = (1, 0)
    variable = Variable(random.choice(ELEMENTS), bounds)
    random.choice([own, argument, component])(variable, random, seed)
    return variable
