"""Random canonical loops: any index type, direction and step, often at the ends of the type."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class IndexType:
    name: str
    bits: int
    signed: bool

    @property
    def lowest(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.bits) - 1

    @property
    def widest_span(self) -> int:
        """OpenMP computes the trip count in the index's own type."""
        return self.highest if self.bits >= 32 else (1 << (self.bits - 1)) - 1

    def literal(self, value: int) -> str:
        if abs(value) < 1 << 31:
            return f"({self.name}){value}"
        return f"({self.name}){value % (1 << 64):#x}ULL"


INT = IndexType("int", 32, True)
INDEX_TYPES = [INT] * 3 + [
    IndexType(f"{'' if signed else 'u'}int{bits}_t", bits, signed)
    for bits in (8, 16, 32, 64, 64)
    for signed in (True, False)
]


@dataclass
class Loop:
    declarations: list[str]  # of the bounds, for the host
    header: str
    index: str
    iteration: str  # counts from 0
    trips: int


def trip_count(random: Random, most: int) -> int:
    """Favours none, one, and the counts around a warp's or a team's size."""
    kind = random.random()
    if kind < 0.08:
        return 0
    if kind < 0.5:
        edge = random.choice([2, 4, 32, 64, 128, 256, 1024]) + random.randint(-1, 1)
        return min(edge, most)
    return random.randint(1, most)


def random_loop(random: Random, index: str, trips: int) -> Loop:
    type_ = random.choice([each for each in INDEX_TYPES if each.widest_span > trips + 2])
    longest_step = type_.widest_span // (trips + 2)
    step = min(random.choice([1, 1, 1, 2, 3, 7, longest_step]), longest_step)
    rising = random.random() < 0.7

    # The range holds the index's value after the loop too, so that the serial loop is defined.
    span = (trips + 1) * step
    low = random.choice([0, 0, 1, -5, type_.lowest, type_.highest, -span // 2])
    low = max(type_.lowest + step, min(low, type_.highest - span))
    start = low if rising else low + trips * step
    sign = 1 if rising else -1
    inclusive = random.random() < 0.4
    distance = trips * step - random.randrange(step) - inclusive
    relation = ("<" if rising else ">") + ("=" if inclusive else "")

    declarations: list[str] = []

    def operand(role: str, value: int) -> str:
        if random.random() < 0.4:
            return type_.literal(value)
        declarations.append(f"{type_.name} {index}_{role} = unknown({type_.literal(value)});")
        return f"{index}_{role}"

    first, bound = operand("first", start), operand("bound", start + sign * distance)
    if step == 1 and random.random() < 0.8:
        advance = f"{index}++" if rising else f"{index}--"
        if not inclusive and random.random() < 0.2:
            relation = "!="
    else:
        advance = f"{index} {'+' if rising else '-'}= {operand('step', step)}"
    header = f"for ({type_.name} {index} = {first}; {index} {relation} {bound}; {advance})"
    ahead, behind = (index, first) if rising else (first, index)
    iteration = f"((u64){ahead} - (u64){behind}) / {step}U"
    return Loop(declarations, header, index, iteration, trips)
