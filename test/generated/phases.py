"""Random kernels in CUDA's style, which index by team and thread and meet at barriers.

A kernel is a list of phases. In a phase a thread writes only its own element of one tile and reads
the other tile, so the serial version can run each phase as a loop over the threads.
"""

from random import Random

from nests import block, pragma

MOST_THREADS = 256


class PhasedKernel:
    """One seed's kernel, as the bodies of an offloaded and of a serial function."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.teams = self.random.choice([1, 2, 3, 5])
        self.threads = self.random.choice([1, 2, 7, 32, 33, 64, 100, MOST_THREADS])
        self.written = 0  # the tile that the next phase writes
        self.loops = 0
        first = (["tile0[thread] = tile1[thread] = own = mix(team, thread);"],) * 2
        steps = [self.phase(*first), *(self.step(0) for _ in range(self.random.randint(2, 5)))]
        last = [f"out[1 + team * {MOST_THREADS} + thread] = mix(own, total);"]
        steps.append(self.phase(last, last))
        self.offloaded = self.kernel([line for step in steps for line in step[0]])
        self.serial = self.serial_kernel([line for step in steps for line in step[1]])

    @staticmethod
    def phase(offloaded: list[str], serial: list[str]) -> tuple[list[str], list[str]]:
        each = "for (int thread = 0; thread < threads; thread++)"
        return [*offloaded, pragma("barrier")], block(["u64& own = owns[thread];", *serial], each)

    def step(self, depth: int) -> tuple[list[str], list[str]]:
        """Phases, perhaps under a loop or a test on which all threads of a team agree."""
        if depth == 2 or self.random.random() < 0.65:
            return self.work()
        self.loops += 1
        index = f"r{self.loops}"
        header = self.random.choice(
            [
                f"for (int {index} = 0; {index} < 2; {index}++)",
                f"for (int {index} = team; {index} < 3; {index}++)",
                f"for (int {index} = threads; {index} > 40; {index} /= 2)",
                "if (team % 2 == 0)",
            ]
        )
        steps = [self.step(depth + 1) for _ in range(self.random.randint(1, 2))]
        offloaded, serial = ([line for step in steps for line in step[side]] for side in (0, 1))
        return block(offloaded, header), block(serial, header)

    def work(self) -> tuple[list[str], list[str]]:
        self.written ^= 1
        mine = f"tile{self.written}[thread]"
        other = f"tile{self.written ^ 1}[(thread + {self.random.randint(1, 70)}) % threads]"
        choices = [
            [f"{mine} = mix(own, {other});"],
            [f"own = mix(own, {other});"],
            [f"if (own % 3 == 0) {mine} ^= {other};", f"else own += {other};"],
            [f"for (int k = 0; k < thread % 4; k++) own = mix(own, {other} + k);"],
            [pragma("atomic"), f"total += own ^ {other};"],
            ["if (thread % 2)", *block([pragma("atomic"), f"out[0] ^= mix(own, {other});"])],
            [pragma("critical"), f"total ^= own + {other};"],
            [f"if (thread == threads - 1) total = mix(total, {other});"],
            ["own = mix(own, total);"],
        ]
        lines = self.random.choice(choices)
        return self.phase(lines, [line for line in lines if "#pragma" not in line])

    def kernel(self, phases: list[str]) -> list[str]:
        width = self.random.choice([str(self.threads), "width"])
        teams = f"teams num_teams({self.teams}) thread_limit({width})"
        pragmas = self.random.choice([[f"target {teams}"], ["target", teams]])
        numbers = "int thread = omp_get_thread_num(), threads = omp_get_num_threads();"
        team = [
            f"u64 tile0[{self.threads}], tile1[{self.threads}], total = 0;",
            "int team = omp_get_team_num();",
            pragma("parallel", self.random.choice(["", f"num_threads({width})"])),
            *block([numbers, "u64 own;", *phases]),
        ]
        return [f"int width = unknown({self.threads});", *map(pragma, pragmas), *block(team)]

    def serial_kernel(self, phases: list[str]) -> list[str]:
        size = self.threads
        variables = [f"u64 tile0[{size}], tile1[{size}], owns[{size}], total = 0;"]
        body = [*variables, f"int threads = {size};", *phases]
        return block(body, f"for (int team = 0; team < {self.teams}; team++)")
