"""Random ways to use a variable on a device. Each has the same effect with no OpenMP at all."""

from collections.abc import Callable
from random import Random

from fortran_variables import Variable

Lines = list[str]


class Uses:
    def __init__(self, v: Variable, random: Random) -> None:
        self.v, self.random = v, random
        self.indices = ["i", "j", "k"][: v.rank]
        self.item = v.item or v.name
        self.element = v.name + (f"({', '.join(self.indices)})" if v.rank else "")
        # A pointer component and an array of assumed size are mapped only by a clause.
        self.needs_clause = bool(v.item) or (bool(v.holder) and v.is_pointer)

    def nest(self, body: Lines, step: int = 1) -> Lines:
        for index, (low, high) in zip(self.indices, self.v.bounds):
            body = [f"do {index} = {low}, {high}, {step}", *body, "end do"]
        return body

    def fill(self) -> Lines:
        value = " + ".join(["5", *(f"{n + 1} * {i}" for n, i in enumerate(self.indices))])
        return self.nest([f"{self.element} = {self.v.element.made.format(f'abs({value})')}"])

    def change(self, step: int = 1) -> Lines:
        return self.nest([f"{self.element} = {self.v.element.changed.format(self.element)}"], step)

    def total(self) -> Lines:
        weight = " + ".join(["9", *self.indices])
        return self.nest([f"total = total + ({weight}) * {self.v.element.number.format(self.element)}"])

    def statement(self) -> Lines:
        """Changes the variable with array syntax, an intrinsic or a call."""
        whole, three = self.item, self.v.element.made.format(3)
        if not self.v.element.is_numeric or not self.v.rank:
            return self.change()
        triplets = ", ".join(f"{i} = {a}:{b}" for i, (a, b) in zip(self.indices, self.v.bounds))
        made = self.v.element.made.format
        return self.random.choice([
            [f"{whole} = {whole} + {three}"],
            [f"where (int({whole}) > 6) {whole} = {whole} - {three}"],
            [f"forall ({triplets}) {self.element} = {self.element} + {made('i')}"],
            [f"{whole} = cshift({whole}, 1)"],
            [f"{whole} = {whole} + {made(f'size({whole}) / 8 + lbound({whole}, 1)')}"],
            [f"{whole} = {whole} + {made(f'mod(sum(int({whole})), 5)')}"],
            [f"{whole} = reshape(pack({whole}, .true.), shape({whole})) + {three}"],
            [f"call bump({whole})"],
        ])

    def kernel(self, clauses: str = "", step: int = 1) -> Lines:
        if self.v.rank and self.random.random() < 0.5:
            name = self.random.choice(["teams distribute parallel do", "teams loop", "parallel do",
                                       "teams distribute", "teams distribute parallel do simd"])
            depth = self.random.randint(1, self.v.rank)
            return [f"!$omp target {name} collapse({depth}) {clauses}", *self.change(step)]
        body = self.statement() if step == 1 else self.change(step)
        return [f"!$omp target {clauses}", *body, "!$omp end target"]

    def inside(self) -> str:
        """A clause for a variable that is present."""
        forms = [f"map({kind}: {self.item})" for kind in ("alloc", "present, alloc", "tofrom")]
        return self.random.choice(forms + [""] * (0 if self.v.item else 3))

    def mapped(self) -> str:
        whole_holder = self.v.holder and not self.v.is_pointer and self.random.random() < 0.5
        return self.v.holder if whole_holder else self.item

    def implicit(self) -> Lines:
        is_firstprivate = not self.v.rank and not self.v.holder
        return self.explicit() if self.needs_clause or is_firstprivate else self.kernel()

    def explicit(self) -> Lines:
        return self.kernel(f"map({self.random.choice(['', 'tofrom: '])}{self.mapped()})")

    def present_clause(self) -> str:
        return self.inside() if self.v.rank or self.v.holder else f"map(alloc: {self.item})"

    def data_region(self) -> Lines:
        return [f"!$omp target data map({self.mapped()})", *self.kernel(self.present_clause()),
                *self.kernel(self.present_clause()), "!$omp end target data"]

    def entered(self, body: Lines, item: str = "") -> Lines:
        item = item or self.mapped()
        return [f"!$omp target enter data map(to: {item})", *body,
                f"!$omp target exit data map({self.random.choice(['release', 'delete'])}: {item})"]

    def updates(self) -> Lines:
        item = self.mapped()
        moved = self.random.choice([item, self.item])
        return self.entered([*self.change(), f"!$omp target update to({moved})",
                             *self.kernel(self.present_clause()),
                             f"!$omp target update from({moved})"], item)

    def always(self) -> Lines:
        item = self.mapped()
        return self.entered([*self.change(), *self.kernel(f"map(always, tofrom: {item})")], item)

    def strided_updates(self) -> Lines:
        section = self.v.name + self.v.dims("{low}:{high}:2")
        return self.entered([*self.change(2), f"!$omp target update to({section})",
                             *self.kernel(f"map(alloc: {self.item})", 2),
                             f"!$omp target update from({section})"])

    def section(self) -> Lines:
        if not self.v.rank or self.v.bounds[-1][1] <= self.v.bounds[-1][0]:
            return self.explicit()
        whole = self.v.bounds
        self.v.bounds = [*whole[:-1], (whole[-1][0] + 1, whole[-1][1])]
        self.item = self.v.name + self.v.dims("{low}:{high}")
        lines = self.kernel(f"map({self.item})")
        self.v.bounds = whole
        return lines

    def deferred(self) -> Lines:
        item, after = self.mapped(), "nowait depend(inout: total)"
        return [f"!$omp target enter data map(to: {item}) {after}",
                *self.kernel(f"{self.present_clause()} {after}"),
                f"!$omp target exit data map(from: {item}) {after}", "!$omp taskwait"]

    def reduction(self) -> Lines:
        clause = f"map(to: {self.item})" if self.needs_clause or self.random.random() < 0.5 else ""
        if not self.v.rank:
            return [f"!$omp target map(total) {clause}", *self.total(), "!$omp end target"]
        return [f"!$omp target teams distribute parallel do reduction(+: total) {clause}",
                *self.total()]

    def firstprivate(self) -> Lines:
        if self.needs_clause or "class" in self.v.form:
            return self.reduction()
        lost = [] if self.v.is_pointer or "pointer" in self.v.form else self.change()
        region = [f"!$omp target firstprivate({self.v.holder or self.v.name}) map(total)",
                  *self.total(), *("!$ " + line for line in lost), "!$omp end target"]
        return region if "pointer" in self.v.form else self.entered([*self.change(), *region])

    def private(self) -> Lines:
        if self.needs_clause or "pointer" in self.v.form or "class" in self.v.form:
            return self.reduction()
        return [f"!$omp target teams distribute parallel do private({self.v.holder or self.v.name}"
                ", i, j, k) reduction(+: total)", "do round = 1, 3", *self.fill(), *self.total(),
                "end do", *self.fill()]

    def device_address(self) -> Lines:
        if self.v.holder or self.v.item or self.v.has_gaps or "declared" in self.v.form:
            return self.data_region()
        return ["!$omp target data map(v)", "!$omp target data use_device_addr(v)",
                *self.kernel("has_device_addr(v)"), *["!$omp end target data"] * 2]

    def on_host(self) -> Lines:
        return self.kernel(f"map({self.mapped()}) if(target: one == 0)")

    def choose(self) -> Callable[[], Lines]:
        return self.random.choice([
            self.implicit, self.implicit, self.explicit, self.data_region, self.updates,
            self.updates, self.always, self.strided_updates, self.section, self.deferred,
            self.reduction, self.firstprivate, self.private, self.device_address, self.on_host,
        ])
