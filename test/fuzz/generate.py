"""Writes a C program of random target regions, each checked against its serial result.

A region depends on its seed alone, so `generate.py SEED 1` isolates one that fails. The program
takes a seed as its argument to run only that region.
"""

import argparse
import re

from nests import SLOTS, Nest, block


def function(name: str, lines: list[str]) -> str:
    tidy = [re.sub(r"(?<=\S) +", " ", line).rstrip() for line in lines]
    return "\n".join(block(tidy, f"static void {name}(u64* out, u64* seen)")) + "\n"


def program(seeds: range, huge: bool) -> str:
    parts = [f'enum {{ SLOTS = {SLOTS} }};\n#include "harness.h"\n']
    for seed in seeds:
        lines = Nest(seed, huge).lines
        parts.append(function(f"offloaded_{seed}", lines))
        parts.append(function(f"serial_{seed}", [line for line in lines if "#pragma" not in line]))
    calls = [f"compare({seed}, offloaded_{seed}, serial_{seed});" for seed in seeds]
    body = ["start(argc, argv);", *calls, "return finish();"]
    return "\n".join([*parts, *block(body, "int main(int argc, char** argv)")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first region's seed")
    parser.add_argument("count", type=int, help="how many regions")
    parser.add_argument("--huge", action="store_true", help="loops of over 2^31 iterations")
    arguments = parser.parse_args()
    print(program(range(arguments.first, arguments.first + arguments.count), arguments.huge))


if __name__ == "__main__":
    main()
