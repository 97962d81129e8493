"""Builds the benchmarks with Ferry and with their peers, and prints the ratios."""

import argparse
import json
import platform
import shutil
from collections.abc import Callable
from pathlib import Path

from measure import Program, compare, figures_and_peak, run, show, whole_process

BENCH = Path(__file__).resolve().parent
SUITE = BENCH / "suite"
BIN = BENCH.parent / "build" / "bin"
OUT = BENCH.parent / "build" / "bench"
LLVM = Path("/usr/lib/llvm-22")

ON_ARM = platform.machine() == "aarch64"
HOST = "aarch64-unknown-linux-gnu" if ON_ARM else "x86_64-pc-linux-gnu"
NATIVE = "-mcpu=native" if ON_ARM else "-march=native"
VECTOR_MATH = [] if ON_ARM else ["-fveclib=libmvec"]  # Debian 12 has none for Arm
STOCK_FLAGS = ["-fopenmp", f"-fopenmp-targets={HOST}", "-O3", NATIVE]
STOCK_FLAGS += [f"-Xopenmp-target={HOST}", NATIVE]
STOCK_LINK_FLAGS = [f"-L{LLVM}/lib", f"-Wl,-rpath,{LLVM}/lib"]
FERRY_COMPILERS = {".c": "ferry-cc", ".cpp": "ferry-c++", ".f90": "ferry-fc"}


def stock_compiler(source: Path) -> Path:
    return LLVM / "bin" / ("clang" if source.suffix == ".c" else "clang++")


def with_stock_clang(*sources: Path) -> Program:
    output = OUT / f"{sources[0].stem}.stock"
    objects = [OUT / f"{source.name}.stock.o" for source in sources]
    for source, built in zip(sources, objects):
        run([stock_compiler(source), *STOCK_FLAGS, "-c", source, "-o", built])
    run([stock_compiler(sources[-1]), *STOCK_FLAGS, *STOCK_LINK_FLAGS, *objects, "-lm", "-o", output])
    return Program("stock Clang", [output])


def with_ferry(label: str, arch: str, device: str, *sources: Path) -> Program:
    output = OUT / f"{sources[0].name}.{arch}"
    objects = [OUT / f"{source.name}.{arch}.o" for source in sources]
    for source, built in zip(sources, objects):
        modules: list[str | Path] = ["-J", OUT] if source.suffix == ".f90" else []
        compiler = BIN / FERRY_COMPILERS[source.suffix]
        run([compiler, "-O3", f"--offload-arch={arch}", *modules, "-c", source, "-o", built])
    libraries = ["-lm", "-lstdc++"] if sources[-1].suffix == ".cpp" else ["-lm"]
    run([BIN / FERRY_COMPILERS[sources[0].suffix], *objects, *libraries, "-o", output])
    return Program(label, [output], {"FERRY_DEVICES": device})


def suite_sources(suffix: str) -> list[Path]:
    kernels = [SUITE / f"{group}{suffix}" for group in ("openmp", "applications")]
    return [*kernels, SUITE / "openmp_data.c", SUITE / "main.cpp"]


def suite_with_ferry(arch: str, device: str) -> list[Program]:
    return [
        with_ferry("Ferry C", arch, device, *suite_sources(".c")),
        with_ferry("Ferry Fortran", arch, device, *suite_sources(".f90")),
    ]


def compare_suites(title: str, programs: list[Program], argument: str, rounds: int) -> None:
    """The first program is the peer."""
    for program in programs:
        program.command = [*program.command, argument]
    compare(f"{title}, microseconds", programs[0], programs[1:], rounds)


def against_stock(title: str, source: str, rounds: int) -> None:
    ferry = with_ferry("Ferry", "cpu", "cpu", BENCH / source)
    compare(title, with_stock_clang(BENCH / source), [ferry], rounds)


def overheads(rounds: int) -> None:
    against_stock("overheads.c on cpu, nanoseconds", "overheads.c", rounds)


def kernels(rounds: int) -> None:
    against_stock("kernels.c on cpu, microseconds", "kernels.c", rounds)


def applications(rounds: int) -> None:
    """The peer is the host's best: no offload, fast math, and block kernels written as loops."""
    flags = ["-O3", NATIVE, "-ffast-math", *VECTOR_MATH, "-fopenmp", "-DHOST_TWIN"]
    output, sources = OUT / "applications.host", suite_sources(".c")
    run([LLVM / "bin/clang", *flags, *STOCK_LINK_FLAGS, *sources, "-lm", "-lstdc++", "-o", output])
    host = Program("host build", [output], {"OMP_TARGET_OFFLOAD": "disabled"})
    programs = [host, *suite_with_ferry("cpu", "cpu")]
    compare_suites("applications' kernels on cpu", programs, "applications", rounds)


def pocl(rounds: int) -> None:
    output = OUT / "opencl_blocks"
    run([LLVM / "bin/clang", "-O2", BENCH / "opencl_blocks.c", "-lOpenCL", "-o", output])
    programs = [Program("PoCL", [output]), *suite_with_ferry("cpu", "cpu")]
    compare_suites("block kernels on cpu", programs, "applications", rounds)


def startup(rounds: int) -> None:
    ferry = with_ferry("Ferry", "cpu", "cpu", BENCH / "empty.c")
    peer = with_stock_clang(BENCH / "empty.c")
    compare("a program with one empty region", peer, [ferry], rounds, whole_process)


def suite(rounds: int) -> None:
    programs = [with_stock_clang(*suite_sources(".c")), *suite_with_ferry("cpu", "cpu")]
    compare_suites("ten loops on cpu", programs, "loops", rounds)


def simulator(rounds: int) -> None:
    source = BENCH / "kernels.c"
    models = [
        with_ferry("sim:h100", "sim-nvidia", "sim:h100", source),
        with_ferry("sim:mi300x", "sim-amd", "sim:mi300x", source),
    ]
    compare("kernels.c on sim, microseconds", with_stock_clang(source), models, rounds)


def checked_builds(source: Path) -> list[Program]:
    plain, checked = OUT / f"{source.stem}.unvectorised", OUT / f"{source.stem}.checked"
    compiler: list[str | Path] = [BIN / "ferry-cc", "-O3", "--offload-arch=cpu", source]
    run([*compiler, "-fno-vectorize", "-fno-slp-vectorize", "-o", plain])
    run([*compiler, "-fsanitize=offload", "-o", checked])
    on_cpu = {"FERRY_DEVICES": "cpu"}
    return [
        Program("unvectorised", [plain], on_cpu),
        Program("maps", [checked], {**on_cpu, "FERRY_SANITIZE": "detect_races=0"}),
        Program("maps and races", [checked], on_cpu),
    ]


def checker(rounds: int) -> None:
    plain, *checked = checked_builds(BENCH / "kernels.c")
    compare("kernels.c under the checker, microseconds", plain, checked, rounds, figures_and_peak)


def checker_growth(rounds: int) -> None:
    """The size is that of triad, dot and histogram. The larger run takes 4 GiB."""
    builds = []
    for name, size in ("small", "1 << 22"), ("large", "10 << 22"):
        source = OUT / f"kernels_{name}.c"
        source.write_text((BENCH / "kernels.c").read_text().replace("1 << 24", size))
        builds.append(checked_builds(source)[1:])
    for small, large in zip(*builds):
        title = f"{small.label}, microseconds"
        small.label, large.label = "one size", "ten times that"
        compare(title, large, [small], rounds, figures_and_peak)


def profiler(rounds: int) -> None:
    for source, unit in ("overheads.c", "nanoseconds"), ("kernels.c", "microseconds"):
        plain = with_ferry("no profiler", "cpu", "cpu", BENCH / source)
        command: list[str | Path] = [BIN / "ferry", "profile", "--", *plain.command]
        profiled = Program("profiled", command, plain.variables)
        compare(f"{source} under ferry profile, {unit}", plain, [profiled], rounds)


def table(_rounds: int) -> None:
    show("the mapping table as it grows", with_ferry("Ferry", "cpu", "cpu", BENCH / "table_scaling.c"))


def alignment(_rounds: int) -> None:
    device = next(iter(gpus()), "cpu")
    program = with_ferry("Ferry", "native", device, BENCH / "alignment_sweep.c")
    show(f"copying host memory in place on {device}", program)


def cuda_calls(_rounds: int) -> None:
    title, nvcc = "directives beside bare CUDA calls", shutil.which("nvcc")
    if "cuda" not in gpus() or not nvcc:
        print(f"\n{title}: skipped; it takes an NVIDIA GPU and nvcc")
        return
    toolkit, output = Path(nvcc).resolve().parent.parent, OUT / "cuda_overheads"
    flags = [f"-I{toolkit}/include", f"-L{toolkit}/lib64", f"-L{toolkit}/lib64/stubs"]
    flags += ["-lcudart_static", "-lcuda"]
    run([BIN / "ferry-cc", "-O2", BENCH / "cuda_overheads.c", *flags, "-o", output])
    show(title, Program("Ferry", [output], {"FERRY_DEVICES": "cuda"}))


def gpus() -> dict[str, str]:
    """Each hardware back end that has a device, with its architecture."""
    devices = json.loads(run([BIN / "ferry", "devices", "--json"]))["devices"]
    return {each["backend"]: each["arch"] for each in devices if each["backend"] in ("cuda", "hsa")}


def twins(rounds: int) -> None:
    present = gpus()
    for backend, compiler, language in ("cuda", "nvcc", "CUDA"), ("hsa", "hipcc", "HIP"):
        if backend not in present or not shutil.which(compiler):
            print(f"\nthe suite beside {language}: skipped; it takes such a GPU and {compiler}")
            continue
        arch, output = present[backend], OUT / f"twins.{backend}"
        target = f"-arch={arch}" if backend == "cuda" else f"--offload-arch={arch}"
        sources = [SUITE / "twins_launch.cu", SUITE / "main.cpp"]
        run([compiler, "-O3", "-std=c++17", target, *sources, "-o", output])
        programs = [Program(language, [output]), *suite_with_ferry(arch, backend)]
        compare_suites(f"the suite on {arch}", programs, "large", rounds)


BENCHMARKS: dict[str, Callable[[int], None]] = {
    each.__name__: each
    for group in (
        (overheads, kernels, applications, pocl, startup, suite, table, alignment),
        (simulator, profiler, checker, checker_growth, twins, cuda_calls),
    )
    for each in group
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each program (default 5)")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"unknown benchmark '{name}'; choose from {', '.join(BENCHMARKS)}")
    OUT.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or BENCHMARKS:
        BENCHMARKS[name](max(arguments.rounds, 1))


if __name__ == "__main__":
    main()
