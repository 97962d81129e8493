"""Prints a C program of random block kernels and loops, which prints a hash of what each kernel wrote.

    blocks.py SEED KERNELS

The kernels are free of races: a thread writes only its own element of a team's array, and reads
another's only between two barriers with no write in between.
"""

import random
import sys

VARIABLES = ["a", "b", "c", "d"]
QUOTIENTS = "(" + " + ".join(f"{k}e6 / (in[g] % 99 + {k}.0)" for k in range(1, 9)) + ")"
PRELUDE = """#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define BARRIER _Pragma("omp barrier")
static unsigned in[1024], out[1024], tiles[1024], total;
__attribute__((noinline)) static unsigned exchange(unsigned* shared, unsigned value, unsigned by) {
  shared[omp_get_thread_num()] = value;
  BARRIER;
  value = shared[(omp_get_thread_num() + by % 9) % omp_get_num_threads()];
  BARRIER;
  return value;
}
__attribute__((noinline)) static unsigned record(unsigned* place, unsigned value) {
  return (*place ^= value) >> 3;
}
__attribute__((noinline)) static _Bool is_odd(char value, _Bool flip) { return (value & 1) ^ flip; }
static void report(int kernel) {
  unsigned hash = total;
  for (int i = 0; i < 1024; i++) hash = hash * 31 + out[i], out[i] = 0;
  printf("%d %u\\n", kernel, hash);
}"""


class Kernel:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.counters: list[str] = []  # of the loops that all threads run alike

    def uniform(self) -> str:
        return self.dice.choice(["n", "team", "size / 2", "3", "0", "n - 9", *self.counters])

    def value(self, depth: int = 2) -> str:
        pick = self.dice.choice
        if depth == 0:
            row = pick([4, 8, 16])
            return pick([*VARIABLES, "t", "g", f"t / {row}", f"t % {row}", "own[a % 5]", "own[1]",
                         "in[g]", "in[b % 1024]", "in[team]", "tile[t]", self.uniform()])
        return f"((unsigned)({self.value(depth - 1)}) {pick('+-*^|')} ({self.value(depth - 1)}))"

    def condition(self) -> str:
        pick = self.dice.choice
        test = pick(["<", "<=", "==", ">", ">=", "!="])
        left = pick(["t", "t", "g", "t - 2", "(unsigned)t", "(size_t)g", "(long)t + n",
                     "a % 4", "t / 8 + team", "t % 8 + n", "(t & 7) - 2", "(size_t)t >> 4"])
        simple = pick([f"{left} {test} {self.uniform()}", f"{self.uniform()} {test} {left}"])
        return pick([simple, simple, f"{simple} && b & 2", f"c & 1 || {simple}", "d & 4",
                     f"t / 8 < {self.uniform()} && {simple}"])

    def for_few_threads(self) -> str:
        pick = self.dice.choice
        step = f"(2 * {self.counters[-1]} + !{self.counters[-1]})" if self.counters else "6"
        test = pick([f"t % {step} == 0", f"(t + 1) % {step} == 0", f"t * {step} < size",
                     f"t % {step} != 1", "(t & 3) == 2", "t * t % 5 == 1", "t * t == 9"])
        return f"BARRIER; if ({test}) {{ {self.own_statement(1)} }} BARRIER;"

    def own_statement(self, depth: int) -> str:
        pick, value = self.dice.choice, self.value()
        if depth > 0 and self.dice.random() < 0.5:
            body = " ".join(self.own_statement(depth - 1) for _ in range(self.dice.randint(1, 2)))
            guard, k = f"if ({self.condition()}) {{ {body} }}", f"k{depth}"
            return pick([guard, guard, f"{guard} else {{ {self.own_statement(depth - 1)} }}",
                         f"for (int {k} = 0, e = {pick(['a % 3', 'n % 4', '3'])}; {k} < e; {k}++)"
                         f" {{ {body} b += {k}; }}"])
        return pick([f"{pick(VARIABLES)} = {value};", f"{pick(VARIABLES)} += {value};",
                     f"out[g] += {value};", f"tile[t] = {value};", f"own[c % 5] ^= {value};",
                     f"own[2] += {value};", "{ unsigned x = a; a = b; b = x; }",
                     f'{{ unsigned x = {value}; _Pragma("omp atomic") total += x; }}',
                     f"{{ unsigned v[{pick([3, 20])}] = {{0}}; for (int j = 0; j < n % 4; j++)"
                     f" v[j] = {value} / 7; v[b % 3]++; a += v[c % 3] / 3 + v[2]; }}",
                     f"d += record(&out[g], {value});", f"c += is_odd({value}, a & 1);",
                     "if (n > 1000 + t) abort();"])

    def statements(self, depth: int) -> str:
        return "\n".join(self.statement(depth) for _ in range(self.dice.randint(1, 3)))

    def loop(self, depth: int) -> str:
        i = f"i{depth}"
        if self.dice.random() < 0.3:
            return (f"for (int {i} = t; {i} < 2 * size; {i} += size) {{\n"
                    f"{self.statements(depth - 1)} BARRIER; }}")
        self.counters.append(i)
        body = self.statements(depth - 1)
        leave = self.dice.choice(["", "", f"if ({i} == team) continue;", f"if ({i} > n) break;"])
        body += f" {leave}\n{self.statements(depth - 1)}"
        self.counters.pop()
        return self.dice.choice([f"for (int {i} = 0; {i} < n % 4; {i}++) {{\n{body} }}",
                                 f"for (int {i} = size / 4; {i}; {i} /= 2) {{\n{body} }}",
                                 f"for (int {i} = 1; {i} < size; {i} *= 4) {{\n{body} }}"])

    def statement(self, depth: int) -> str:
        pick, kind = self.dice.choice, self.dice.randrange(8 if depth > 0 else 5)
        if kind < 3:
            return self.own_statement(2) if self.dice.random() < 0.7 else self.for_few_threads()
        if kind == 3:
            return pick([f"{pick(VARIABLES)} = exchange(shared, {self.value(1)}, d);",
                         "BARRIER; c += tile[size - 1 - t] + tile[0]; BARRIER;",
                         'BARRIER; _Pragma("omp atomic") tile[a % 4] += b; BARRIER;'])
        if kind == 4 and self.dice.random() < 0.6:
            counter = pick(["int", "unsigned", "size_t", "long"])
            start, test = pick(["t", "g", "t - 3", "t + n"]), pick(["<", "<="])
            return (f"for ({counter} s = {start}; s {test} {pick(['n', '9 * n', '64'])}; "
                    f"s += {pick(['size', '3 * size', '20'])}) {{ {self.own_statement(1)} d += s; }}")
        if kind == 4:
            schedule = pick(["", " schedule(static, 3)"])
            return pick([f'_Pragma("omp for{schedule}") for (int j = 0; j < n + 20; j++) d += j;',
                         f'_Pragma("omp masked") flag = {self.value(1)}; BARRIER; b ^= flag; BARRIER;'])
        if kind < 7:
            return self.loop(depth)
        test = pick([f"{self.uniform()} < {self.uniform()}", "in[team] & 1", "t < size"])
        return (f"if ({test}) {{\n{self.statements(depth - 1)} }}"
                + pick(["", f" else {{\n{self.statements(depth - 1)} }}"]))

    def iteration(self) -> str:
        """The body of a loop over t. Its divisions make it worth running on lanes."""
        body = " ".join(self.own_statement(2) for _ in range(self.dice.randint(1, 3)))
        return f"""int g = team * size + t;
unsigned a = in[g], b = n, c = t, d = 1, own[5] = {{1, 2, 3}};
{body}
out[g] += a + 3 * b + 5 * c + 7 * d + own[t % 5] + tile[t] + (int){QUOTIENTS};"""

    def plain_loops(self, number: int) -> str:
        """The same statements in loop constructs: one that is combined, or two in each team."""
        maps = "map(to : in) map(tofrom : out, total, tiles)"
        inner = '_Pragma("omp parallel for") for (int t = 0; t < size; t++)'
        combined = f"""#pragma omp target teams distribute parallel for {maps}
for (int i = 0; i < 9 * size; i++) {{ int t = i % size, team = i / size;
unsigned* tile = tiles + team * size; {self.iteration()} }}"""
        nested = f"""#pragma omp target teams distribute {maps}
for (int team = 0; team < 19; team++) {{ unsigned tile[64];
{inner} tile[t] = in[t];
{inner} {{ {self.iteration()} }} }}"""
        return f"""static void kernel{number}(int n) {{ int size = n + 30;
{self.dice.choice([combined, combined, nested])}
report({number});
}}"""

    def text(self, number: int) -> str:
        if number % 3 == 2:
            return self.plain_loops(number)
        limit = self.dice.choice(["16", "32", "64", "50", "n + 30"])
        return f"""static void kernel{number}(int n) {{
#pragma omp target teams num_teams(3) thread_limit({limit}) map(to : in) map(tofrom : out, total)
{{ unsigned shared[64], tile[64], flag;
#pragma omp parallel
{{ int t = omp_get_thread_num(), size = omp_get_num_threads(), team = omp_get_team_num();
int g = team * size + t;
unsigned a = in[g], b = n, c = t, d = 1, own[5] = {{1, 2, 3}};
tile[t] = 0;
{self.statements(2)}
{self.statements(2)}
out[g] += a + 3 * b + 5 * c + 7 * d + own[t % 5] + tile[t]; }} }}
report({number});
}}"""


def main() -> None:
    dice, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    print(PRELUDE)
    for number in range(count):
        print(Kernel(dice).text(number))
    print("int main(void) {\nfor (unsigned i = 0; i < 1024; i++) in[i] = i * 2654435761u >> 9;")
    for number in range(count):
        print(f"kernel{number}(7), kernel{number}(18);")
    print("}")


if __name__ == "__main__":
    main()
