"""Running programs in turn, and printing how they compare."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Figures = dict[str, float]


@dataclass
class Program:
    label: str
    command: Sequence[str | Path]
    variables: dict[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        return {**os.environ, "OMP_TARGET_OFFLOAD": "mandatory", **self.variables}


def run(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> str:
    """Returns what a command prints. One that fails ends the benchmarks."""
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed ({done.returncode}):\n{done.stderr}")
    return done.stdout


def printed_figures(program: Program) -> Figures:
    """For a program that prints a name and a time on each line."""
    lines = run(program.command, program.environment()).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def figures_and_peak(program: Program) -> Figures:
    timed = ["/usr/bin/time", "-f", "peak_KiB %M", "-a", "-o", "/dev/stdout", *program.command]
    return printed_figures(Program(program.label, timed, program.variables))


def whole_process(program: Program) -> Figures:
    environment = program.environment()
    times = []
    for _ in range(10):
        start = time.perf_counter()
        subprocess.run(program.command, env=environment, check=True)
        times.append(time.perf_counter() - start)
    # A child's peak includes its parent's at the fork, so a small parent has to measure it.
    peak = run(["/usr/bin/time", "-f", "%M", "-o", "/dev/stdout", *program.command], environment)
    return {"milliseconds": statistics.median(times) * 1e3, "peak_MiB": int(peak) / 1024}


def show(title: str, program: Program) -> None:
    """For a program that prints a table of its own."""
    print(f"\n{title}\n{run(program.command, program.environment())}", end="", flush=True)


def compare(
    title: str,
    peer: Program,
    programs: Sequence[Program],
    rounds: int,
    measure: Callable[[Program], Figures] = printed_figures,
) -> None:
    """Prints each figure's median, and the median of its ratios to the peer's in the same round."""
    everyone = [peer, *programs]
    results = [[measure(program) for program in everyone] for _ in range(rounds)]
    print(f"\n{title}; a ratio above 1 beats {peer.label}")
    print(f"{'':24}{peer.label:>14}" + "".join(f"{p.label:>16}{'ratio':>8}" for p in programs))
    ratios: list[list[float]] = [[] for _ in programs]
    for name in results[0][0]:
        line = f"{name:24}{statistics.median(each[0][name] for each in results):14.1f}"
        for index, column in enumerate(ratios, start=1):
            column.append(statistics.median(each[0][name] / each[index][name] for each in results))
            value = statistics.median(each[index][name] for each in results)
            line += f"{value:16.1f}{column[-1]:8.3g}"
        print(line)
    means = "".join(f"{statistics.geometric_mean(column):24.3g}" for column in ratios)
    print(f"{'geometric mean':38}{means}", flush=True)
