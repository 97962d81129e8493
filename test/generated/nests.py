"""Random nests of OpenMP constructs whose result is that of the same code without its pragmas."""

from dataclasses import dataclass, field
from random import Random

from loops import Loop, random_loop, trip_count

SLOTS = 1 << 17  # of the array in which each iteration leaves its own mark
WORK = 6000  # iterations in a usual nest

# Type, operator, first value and update. All are exact, so their order does not matter.
REDUCTIONS = [
    ("u64", "+", "5", "{r} += {v};"),
    ("u64", "^", "9", "{r} ^= {v};"),
    ("unsigned", "*", "3", "{r} *= (unsigned){v} | 1;"),
    ("int", "max", "-7", "if ((int){v} > {r}) {r} = (int){v};"),
    ("short", "min", "99", "if ((short){v} < {r}) {r} = (short){v};"),
    ("uint8_t", "+", "1", "{r} += (uint8_t){v};"),
    ("double", "+", "2", "{r} += {v} % 64;"),
    ("float", "max", "1", "if ({v} % 9999 > {r}) {r} = {v} % 9999;"),
    ("int", "&&", "1", "{r} = {r} && {v} % 512;"),
]


@dataclass(frozen=True)
class Place:
    """What the code at some depth of a nest knows."""

    value: str = "1"  # a hash of the enclosing indices
    slot: str = "0"  # numbers the enclosing iterations from 0
    repeats: int = 1  # how many there are


@dataclass
class Results:
    """Variables that a construct computes."""

    declarations: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    updates: list[str] = field(default_factory=list)  # {v} stands for the iteration's value
    names: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)


def block(lines: list[str], opening: str = "") -> list[str]:
    return [f"{opening} {{".lstrip(), *(f"  {line}" for line in lines), "}"]


def pragma(*words: str) -> str:
    return " ".join(["#pragma omp", *filter(None, words)])


class Nest:
    """One seed's target region, as the lines of a function's body."""

    def __init__(self, seed: int, huge: bool) -> None:
        self.random = Random(seed)
        self.names = 0
        self.slots = 1  # the first is for atomics
        self.bounds: list[str] = []
        region = self.huge_loop() if huge else self.target()
        self.lines = self.bounds + region

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def maybe(self, odds: float, *choices: str) -> str:
        return self.random.choice(choices) if self.random.random() < odds else ""

    def number(self, *choices: int) -> str:
        """A constant, or a variable with its value."""
        value = self.random.choice(choices)
        if self.random.random() < 0.6:
            return str(value)
        name = self.name("n")
        self.bounds.append(f"int {name} = unknown({value});")
        return name

    def clause(self, odds: float, form: str, *choices: int) -> str:
        return form.format(self.number(*choices)) if self.random.random() < odds else ""

    def teams_clauses(self) -> str:
        teams = self.clause(0.4, "num_teams({})", 1, 2, 3, 7, 64, 300)
        return f"{teams} {self.clause(0.4, 'thread_limit({})', 1, 5, 32, 33, 64, 100, 256, 1024)}"

    def parallel_clauses(self) -> str:
        threads = self.clause(0.3, "num_threads({})", 1, 2, 7, 32, 48, 64, 65, 200)
        return f"{threads} {self.clause(0.1, 'if(parallel: {})', 0, 1)}"

    def schedule(self) -> str:
        kind = self.maybe(0.5, "static", "static", "dynamic", "guided", "auto", "runtime")
        chunk = "" if kind in ("", "auto", "runtime") else self.clause(0.6, ", {}", 1, 3, 64, 5000)
        return kind and f"schedule({kind}{chunk})"

    def dist_schedule(self) -> str:
        return self.clause(0.3, "dist_schedule(static, {})", 1, 2, 33, 256, 5000)

    # Loops and their bodies

    def loops(self, place: Place, most: int = 0) -> list[Loop]:
        most = most or max(2, WORK // max(place.repeats, 1))
        depth = self.random.choice([1, 1, 1, 2, 2, 3])
        each = max(2, int(most ** (1 / depth)))
        return [self.loop(trip_count(self.random, each)) for _ in range(depth)]

    def loop(self, trips: int) -> Loop:
        loop = random_loop(self.random, self.name("i"), trips)
        self.bounds += loop.declarations
        return loop

    def results(self, loops: list[Loop], last: bool = True, arrays: bool = True) -> Results:
        results = Results()

        def add(name: str, declaration: str, clause: str, update: str, *values: str) -> None:
            results.names.append(name)
            results.declarations.append(declaration)
            results.clauses.append(clause)
            results.updates.append(update)
            results.values.extend(values or [name])

        for _ in range(self.random.choice([0, 1, 1, 2, 3])):
            type_, operator, first, update = self.random.choice(REDUCTIONS)
            r = self.name("r")
            clause = f"reduction({operator}: {r})"
            add(r, f"{type_} {r} = {first};", clause, update.format(r=r, v="{v}"))
        if arrays and self.random.random() < 0.1:
            h = self.name("h")
            bins = [f"{h}[{i}]" for i in range(4)]
            update = f"{h}[1 + {{v}} % 3]++;"
            add(h, f"int {h}[4] = {{1}};", f"reduction(+: {h}[1:3])", update, *bins)
        if last and all(loop.trips for loop in loops) and self.random.random() < 0.2:
            name = self.name("last")
            add(name, f"u64 {name} = 0;", f"lastprivate({name})", f"{name} = {{v}};")
        return results

    def mark(self, place: Place, *values: str) -> list[str]:
        """Records values in a slot that is this iteration's alone."""
        value = place.value
        for each in values:
            value = f"mix({value}, (int64_t){each})"
        if self.slots + place.repeats > SLOTS:
            return [pragma("atomic"), f"out[0] += {value};"] if values else []
        self.slots += place.repeats
        return [f"out[{self.slots - place.repeats} + {place.slot}] += {value};"]

    def nest(self, place: Place, loops: list[Loop], results: Results, level: str) -> list[str]:
        """The loops, with a body for one `team`, `thread` or SIMD `lane`."""
        value, slot, repeats = place.value, place.slot, place.repeats
        for loop in loops:
            value = f"mix({value}, {loop.index})"
            slot = f"({slot}) * {loop.trips}U + {loop.iteration}"
            repeats *= loop.trips
        inner = Place(self.name("v"), self.name("s"), repeats)
        body = [f"u64 {inner.value} = {value}, {inner.slot} = {slot};", *self.mark(inner)]
        body += self.team_code(inner) if level == "team" else []
        body += self.thread_code(inner) if level == "thread" else []
        body += [update.format(v=inner.value) for update in results.updates]
        return [*(loop.header for loop in loops[:-1]), *block(body, loops[-1].header)]

    def construct(self, place: Place, directive: str, level: str, clauses: str = "") -> list[str]:
        """A loop construct, with its results declared before it and recorded after it."""
        loops = self.loops(place)
        plain = "simd" not in directive and "loop" not in directive
        results = self.results(loops, last="loop" not in directive, arrays=plain)
        return [
            *results.declarations,
            pragma(directive, collapse(loops), clauses, *results.clauses),
            *self.nest(place, loops, results, level),
            *(report(results) if "target" in directive else self.mark(place, *results.values)),
        ]

    # What one thread and one team do

    def thread_code(self, place: Place) -> list[str]:
        kind = self.random.random() if place.repeats < WORK else 1
        if kind < 0.1:
            return self.construct(place, "simd", "lane")
        if kind < 0.17:
            return self.construct(place, "parallel for", "lane", self.schedule())
        if kind < 0.3:
            return [pragma("atomic"), f"out[0] += {place.value};"]
        return []

    def team_code(self, place: Place) -> list[str]:
        lines: list[str] = []
        for _ in range(self.random.choice([1, 1, 1, 2])):
            kind = self.random.random()
            if kind < 0.4:
                clauses = f"{self.parallel_clauses()} {self.schedule()}"
                lines += self.construct(place, "parallel for", "thread", clauses)
            elif kind < 0.5:
                lines += self.construct(place, "parallel for simd", "lane", self.schedule())
            elif kind < 0.6:
                call = f"in_parallel({place.value}, {self.number(0, 1, 40, 300)})"
                lines += self.mark(place, call)
            else:
                lines += self.parallel_region(place)
        return lines

    def parallel_region(self, place: Place) -> list[str]:
        """Steps that pass values on through the team's variables, so each barrier matters."""
        size = self.random.choice([1, 8, 70, 150])
        array, total = self.name("a"), self.name("t")
        steps = [pragma("for", self.schedule()), f"for (int k = 0; k < {size}; k++)"]
        steps += [f"  {array}[k] = mix({place.value}, k);"]
        for _ in range(self.random.randint(1, 3)):
            steps += self.step(array, size, total)
        return [
            f"u64 {array}[{size}], {total} = {place.value};",
            pragma("parallel", self.parallel_clauses()),
            *block(steps),
            *self.mark(place, total, f"{array}[{size - 1}]"),
        ]

    def step(self, array: str, size: int, total: str) -> list[str]:
        each, mirrored = f"for (int k = 0; k < {size}; k++)", f"{array}[{size - 1} - k]"
        chain = f"{total} = mix({total}, {array}[{total} % {size}]);"
        shared_loop = pragma("for", self.schedule())
        choices = [
            [f"{shared_loop} reduction(+: {total})", each, f"  {total} += {mirrored};"],
            [shared_loop, each, f"  {mirrored} += {total};"],
            [f"{shared_loop} nowait", each, f"  {mirrored} ^= k;", pragma("barrier")],
            [shared_loop, *block([pragma("critical"), f"{total} += {mirrored};"], each)],
            [shared_loop, *block([pragma("atomic"), f"{total} ^= {mirrored};"], each)],
            [f"{shared_loop} ordered", *block([pragma("ordered"), chain], each)],
            [pragma("single"), chain],
            [pragma("masked"), chain, pragma("barrier")],
            [pragma("single"), *block([pragma("task"), chain, pragma("taskwait"), chain])],
            [
                pragma("sections"),
                *block([pragma("section"), f"{total} *= 3;", pragma("section"), f"{array}[0]++;"]),
            ],
        ]
        return self.random.choice(choices)

    # Target regions

    def target(self) -> list[str]:
        kind = self.random.random()
        if kind < 0.1:
            return [pragma("target"), *block(self.team_code(Place()))]
        if kind < 0.2:
            clauses = f"{self.parallel_clauses()} {self.schedule()}"
            return self.construct(Place(), "target parallel for", "thread", clauses)
        if kind < 0.3:
            return self.construct(Place(), "target teams loop", "lane", self.teams_clauses())
        if kind < 0.6:
            return self.teams("distribute", self.loops(Place(), 40), "team", self.dist_schedule())
        simd = self.maybe(0.2, " simd")
        loops = self.loops(Place(), self.random.choice([WORK] * 9 + [3_000_000]))
        clauses = f"{self.dist_schedule()} {self.parallel_clauses()} {self.schedule()}"
        level = "lane" if simd else "thread"
        return self.teams(f"distribute parallel for{simd}", loops, level, clauses)

    def teams(self, directive: str, loops: list[Loop], level: str, clauses: str) -> list[str]:
        """As one combined directive, or as three."""
        combined = self.random.random() < 0.7
        results = self.results(loops, last=combined, arrays=level != "lane")
        clauses = f"{collapse(loops)} {clauses}"
        if combined:
            words = ["target teams", directive, self.teams_clauses(), clauses, *results.clauses]
            pragmas = [pragma(*words)]
        else:
            pragmas = [
                pragma("target", *(f"map(tofrom: {name})" for name in results.names)),
                pragma("teams", self.teams_clauses(), *results.clauses),
                pragma(directive, clauses, *(results.clauses if "for" in directive else [])),
            ]
        body = self.nest(Place(), loops, results, level)
        return [*results.declarations, *pragmas, *body, *report(results)]

    def huge_loop(self) -> list[str]:
        """More iterations than 31 or 32 bits count."""
        total = self.random.choice([1 << 31, 1 << 32]) + self.random.randint(1, 1000)
        outer = self.random.choice([0, 3, 70_000])
        loops = [self.loop(outer), self.loop(total // outer + 1)] if outer else [self.loop(total)]
        chunks = self.clause(0.3, "dist_schedule(static, {})", 1 << 20, (1 << 31) - 1)
        directive = "target teams distribute parallel for reduction(+: sum) reduction(+: count)"
        return [
            "u64 sum = 0, count = 0;",
            pragma(directive, collapse(loops), self.teams_clauses(), chunks),
            *(loop.header for loop in loops),
            f"  sum += {' ^ '.join(f'(u64){loop.index}' for loop in loops)}, count++;",
            "seen[0] = sum, seen[1] = count;",
        ]


def collapse(loops: list[Loop]) -> str:
    return f"collapse({len(loops)})" if len(loops) > 1 else ""


def report(results: Results) -> list[str]:
    return [f"seen[{i}] = (int64_t){value};" for i, value in enumerate(results.values)]
