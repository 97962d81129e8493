"""Prints a C program whose loops branch both alike and apart in neighbouring iterations.

Usage: lanes.py SEED COUNT. Each loop runs on the device and on the host, and must give the same.
"""

import random
import sys

HEAD = """#include <math.h>
#include <stdio.h>
#include <string.h>
enum { N = 203 };
static unsigned in[8 * N], got[3 * N], want[3 * N];
static volatile int three = 3;
static int wrong;
"""


class Body:
    """`a` and `b` differ between iterations; `u` and the counters start out alike."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.names = 0
        self.gathers = rng.random() < 0.5
        self.has_array = rng.random() < 0.2

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def alike(self, counters: list[str]) -> str:
        return self.rng.choice(["n", "u", "x[n]", *counters, *(f"x[{one}]" for one in counters)])

    def apart(self, counters: list[str]) -> str:
        choices = ["a", "b", "x[i]", *(f"x[i + {one}]" for one in counters)]
        choices += ["x[a % N]", "x[3 * i + 1]", "x[i * n]"] if self.gathers else []
        if self.gathers:
            choices += [f"x[i * n + {one}]" for one in counters]
            choices += ["(x[a % N + 1] - 3 * x[a % N])", "(x[5 * i] - x[5 * i + 2] / (x[5 * i + 1] | 1) ^ x[5 * i + 3])"]
        choices += ["p[a % 20]", "p[n]"] if self.has_array else []
        return self.rng.choice(choices)

    def value(self, counters: list[str]) -> str:
        return f"({self.apart(counters)} {self.rng.choice('+^*')} {self.alike(counters)})"

    def test(self, counters: list[str]) -> str:
        pick = self.rng.choice([self.alike, self.apart])
        one = f"{pick(counters)} % {self.rng.choice([2, 3, 5, 64])} {self.rng.choice(['<', '>='])} 1"
        if self.rng.random() < 0.3:
            return f"({one} {self.rng.choice(['&&', '||'])} {self.test(counters)})"
        return one

    def simple(self, counters: list[str]) -> str:
        value = self.value(counters)
        choices = [f"a = a * 5 + {value};", f"b ^= {value} >> 1;", f"u += {self.alike(counters)};"]
        choices += [f"sum += {value};", f"top = top > {value} ? top : {value};", f"real += {value} % 9;"]
        choices += [f"out[N + i] += {value};", f"b += {value} / (a % 7 + 1);"]
        choices += [f"f = f / 2 + sqrtf({value} % 99) / (1 + a % 4);"] * 2
        choices += [f"out[2 * N + i * 2 % N] = {value};"] if self.gathers else []
        choices += [f"p[b % 20] = {value};"] if self.has_array else []
        return self.rng.choice(choices)

    def loop(self, depth: int, counters: list[str], labels: list[str]) -> str:
        counter, label = self.name("k"), self.name("after")
        end = self.rng.choice(["n", "n + 2", f"{self.apart(counters)} % 4"])
        inside = self.block(depth + 1, [*counters, counter], [*labels, label])
        return f"for (int {counter} = 0; {counter} < (int)({end}); {counter}++) {inside} {label}:;"

    def statement(self, depth: int, counters: list[str], labels: list[str]) -> str:
        kind = self.rng.random() if depth < 3 else 1

        def block() -> str:
            return self.block(depth + 1, counters, labels)

        if kind < 0.2:
            return self.loop(depth, counters, labels)
        if kind < 0.4:
            return f"if ({self.test(counters)}) {block()}" + self.rng.choice(["", f" else {block()}"])
        if kind < 0.45:
            choice = self.rng.choice([self.alike, self.apart])(counters)
            cases = f"case 0: {block()} case 1: case 3: {block()} break; default: {block()}"
            return f"switch ({choice} % 5) {{ {cases} }}"
        if kind < 0.6:
            jump = self.rng.choice(["continue", *(f"goto {label}" for label in labels)])
            return f"if ({self.test(counters)}) {{ {self.simple(counters)} {jump}; }}"
        return self.simple(counters)

    def block(self, depth: int, counters: list[str], labels: list[str]) -> str:
        statements = (self.statement(depth, counters, labels) for _ in range(self.rng.randint(1, 3)))
        return "{\n" + "\n".join(statements) + "\n}"

    def text(self) -> str:
        array = "unsigned p[20] = {1, 2};" if self.has_array else ""
        start = f"unsigned a = x[i], b = i, u = 1; float f = 0; {array}"
        middle = self.loop(0, [], []) + self.block(0, [], [])
        return f"{{ {start}\n{middle}\nout[i] = a + b + u + (unsigned)(f * 64); }}"


def function(name: str, directive: str, body: str) -> str:
    return f"""static double {name}(const unsigned* x, unsigned* out, int n) {{
unsigned sum = 0, top = 0; double real = 0;
memset(out, 0, sizeof got);
{directive}
for (int i = 0; i < N; i++) {body}
return real + sum + 0.5 * top;
}}"""


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    directive = "#pragma omp target teams distribute parallel for map(to: x[:8 * N]) map(out[:3 * N])"
    directive += " reduction(+: sum, real) reduction(max: top)"
    print(HEAD)
    for index in range(seed, seed + count):
        body = Body(random.Random(index)).text()
        print(function(f"device{index}", directive, body), function(f"host{index}", "", body))
    print("int main(void) {\nfor (int i = 0; i < 8 * N; i++) in[i] = i * 2654435761U >> 9;")
    for index in range(seed, seed + count):
        print(f"if (device{index}(in, got, three) != host{index}(in, want, three) ||")
        print(f'    memcmp(got, want, sizeof got)) wrong = printf("seed {index} is wrong\\n");')
    print("return wrong != 0;\n}")


if __name__ == "__main__":
    main()
