"""Writes a program of random target regions, each checked against its serial result.

The kind `nests` is C, and `data` and `phases` are C++. A region depends on its seed alone, so
`generate.py KIND SEED 1` isolates one that fails. The program takes a seed as its argument to run
only that region.
"""

import argparse
import re

from phases import PhasedKernel
from data import DataRegion
from nests import SLOTS, Nest, block

FEW_SLOTS = 2048


def function(name: str, lines: list[str]) -> list[str]:
    return block(lines, f"static void {name}(u64* out, u64* seen)")


def without_pragmas(lines: list[str]) -> list[str]:
    return [line for line in lines if "#pragma" not in line]


def versions(kind: str, seed: int) -> list[str]:
    """Defines offloaded_SEED and serial_SEED."""
    if kind == "data":
        lines = DataRegion(seed).lines
        return [
            *block(lines, f"namespace with_{seed}"),
            *block(without_pragmas(lines), f"namespace without_{seed}"),
            f"static Region *offloaded_{seed} = with_{seed}::run;",
            f"static Region *serial_{seed} = without_{seed}::run;",
        ]
    if kind == "phases":
        kernel = PhasedKernel(seed)
        offloaded, serial = kernel.offloaded, kernel.serial
    else:
        offloaded = Nest(seed, huge=kind == "huge").lines
        serial = without_pragmas(offloaded)
    return function(f"offloaded_{seed}", offloaded) + function(f"serial_{seed}", serial)


def program(kind: str, seeds: range) -> str:
    slots, header = (FEW_SLOTS, "types.h") if kind in ("data", "phases") else (SLOTS, "harness.h")
    lines = [f"enum {{ SLOTS = {slots} }};", f'#include "{header}"']
    for seed in seeds:
        lines += versions(kind, seed)
    calls = [f"compare({seed}, offloaded_{seed}, serial_{seed});" for seed in seeds]
    lines += block(["start(argc, argv);", *calls, "return finish();"], "int main(int argc, char** argv)")
    return "\n".join(re.sub(r"(?<=\S) +", " ", line).rstrip() for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = ["nests", "huge", "data", "phases"]
    parser.add_argument("kind", choices=kinds, help="`huge` has loops of over 2^31 iterations")
    parser.add_argument("first", type=int, help="the first region's seed")
    parser.add_argument("count", type=int, help="how many regions")
    arguments = parser.parse_args()
    print(program(arguments.kind, range(arguments.first, arguments.first + arguments.count)))


if __name__ == "__main__":
    main()
